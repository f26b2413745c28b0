"""The diagnostics panel of a finished fit."""

import streamlit as st

from treegrowth.diagnostics.sampler_checks import Level
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import sampler
from treegrowth.fitting.fit import AnyFit
from treegrowth.lesson import outline
from treegrowth.models.curve_target import CurveTarget
from treegrowth.ui import charts, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.words import tree_list
from treegrowth.words import listed, plain, sentence

SUSPECTS_SHOWN = 5
_LEVELS = {
    Level.PASSED: ":green[:material/check_circle: {}]",
    Level.CHANCE: ":gray[:material/info: {}]",
    Level.NUISANCE: ":orange[:material/warning: {}]",
    Level.GRAVE: ":red[:material/dangerous: {}]",
}


def verdict(fit: AnyFit) -> None:
    diagnosis = fit.diagnosis
    box, icon = {
        Verdict.TRUSTWORTHY: (st.success, ":material/check_circle:"),
        Verdict.INEFFICIENT: (st.warning, ":material/hourglass_bottom:"),
        Verdict.UNTRUSTWORTHY: (st.error, ":material/dangerous:"),
    }[diagnosis.verdict]
    words = f"**The sampling is {diagnosis.verdict}.** {plain(diagnosis.explanation)}"
    suspects = [suspect.tree for suspect in diagnosis.suspects]
    if (
        named := ([tree_list(fit.target.trees, suspects)] if suspects else [])
        + list(map(plain, diagnosis.other_suspects))[:4]
    ):
        words += f" The evidence points at **{listed(named)}**."
    elif diagnosis.reasons:
        words += f" {diagnosis.reasons[0].remedy}"
    box(words, icon=icon)


def investigate_button(fit: AnyFit, tree: int, key: str) -> None:
    """Puts a tree in focus, and opens the page or the tab that looks into it."""
    trees, has_curves = fit.target.trees, isinstance(fit.target, CurveTarget)

    def focus() -> None:
        learner.focus_on(trees.ids[tree])
        if has_curves:
            session.change(lambda old: old.investigating(fit.spec, learner.stand_name()))
        else:
            st.session_state.ring_view = "One tree"

    label = f"Investigate tree {trees.numbers[tree]}"
    if st.button(label, icon=":material/search:", type="primary", key=f"{key}_{tree}", on_click=focus) and has_curves:
        st.switch_page(outline.step("problem-tree").file)


def suspects(fit: AnyFit, key: str) -> None:
    trees, ranked = fit.target.trees, fit.diagnosis.suspects
    left, right = st.columns(2)
    with left:
        for rank, suspect in enumerate(ranked[:SUSPECTS_SHOWN], 1):
            with st.container(border=True):
                points = "".join(f"\n- {point}" for point in suspect.evidence)
                st.markdown(f"**Suspect {rank}: {plain(trees.label(suspect.tree))}**\n{points}")
                investigate_button(fit, suspect.tree, key)
        if rest := [suspect.tree for suspect in ranked[SUSPECTS_SHOWN:]]:
            st.markdown(f"Also under suspicion: {tree_list(trees, rest, most=20)}.")
        for name, suspect in list(fit.diagnosis.other_suspects.items())[:SUSPECTS_SHOWN]:
            points = "".join(f"\n- {point}" for point in suspect.evidence)
            st.container(border=True).markdown(f"**Suspect: {plain(name)}**\n{points}")
        if not ranked:
            worst = fit.diagnosis.evidence.slowest_column[fit.diagnosis.worst]
            chart(
                sampler.column_traces(fit.posterior, worst, 260),
                f"No problem tree. This is the trace of {plain(fit.target.describe(worst))}, the tree that the "
                "sampler likes least; chains that agree overlap in one fuzzy band.",
                f"{key}_trace",
            )
    with right:
        chart(
            sampler.ess_by_tree(fit, charts.marks(fit)),
            f"How many independent draws each tree's {fit.posterior.size:,} are worth: its effective sample "
            f"size, or ESS. Above the dotted line, at {fit.diagnosis.enough_ess}, there are enough.",
            f"{key}_ess",
            focuses=True,
        )


def checks(fit: AnyFit) -> None:
    found = fit.diagnosis.checks
    by_chain = {
        f"Chain {chain + 1}": [check.by_chain[chain] if check.by_chain else "" for check in found]
        for chain in range(fit.spec.sampler.chains)
    }
    st.table(
        {
            "Check": [
                f"**{check.name}** {_LEVELS[check.level].format(check.level.word)}  \n"
                f"{sentence(plain(check.finding))}.  \n:gray[Warns when {check.warns_when}.]"
                for check in found
            ],
            **by_chain,
            "What it means, and what to try": [f"{check.meaning} *{check.remedy}*" for check in found],
        },
        border="horizontal",
    )
    st.caption(
        f"Among {len(fit.target.columns):,} parameters a few will cross a limit by chance. "
        "Such a crossing is marked, but does not change the verdict."
    )


def panel(fit: AnyFit, key: str) -> None:
    verdict(fit)
    suspects(fit, key)
    every_check = st.expander("Every check, chain by chain", key=f"{key}_checks", on_change="rerun")
    if every_check.open:
        with every_check:
            checks(fit)
