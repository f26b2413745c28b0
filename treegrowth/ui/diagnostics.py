"""The diagnostics panel of a finished fit."""

import numpy as np
import streamlit as st

from treegrowth.diagnostics.sampler_checks import BULK_ESS, DIVERGENCES, R_HAT, TAIL_ESS, Level
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import sampler
from treegrowth.fitting.fit import AnyFit
from treegrowth.lesson import outline
from treegrowth.lesson.glossary import with_meanings
from treegrowth.models.curve_target import CurveTarget
from treegrowth.ui import charts, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import say
from treegrowth.ui.words import tree_list, tree_numbers
from treegrowth.words import count, listed, plain, sentence

SUSPECTS_SHOWN = 5
_LEVELS = {
    Level.PASSED: ":green[:material/check_circle: {}]",
    Level.CHANCE: ":gray[:material/info: {}]",
    Level.NUISANCE: ":orange[:material/warning: {}]",
    Level.GRAVE: ":red[:material/dangerous: {}]",
}


def _pointed_to(fit: AnyFit) -> str:
    """The trees, species and years that the checks point to, if any."""
    trees = [suspect.tree for suspect in fit.diagnosis.suspects]
    others = [plain(name) for name in fit.diagnosis.other_suspects][:4]
    return listed([tree_list(fit.target.trees, trees), *others] if trees else others)


def verdict_box(fit: AnyFit, words: str) -> None:
    """What the sampler's checks found, and then these words, in a box of the verdict's colour."""
    box, icon = {
        Verdict.TRUSTWORTHY: (st.success, ":material/check_circle:"),
        Verdict.INEFFICIENT: (st.warning, ":material/warning:"),
        Verdict.UNTRUSTWORTHY: (st.error, ":material/dangerous:"),
    }[fit.diagnosis.verdict]
    box(with_meanings(f"**{fit.diagnosis.verdict.headline}** {words}"), icon=icon)


def verdict(fit: AnyFit) -> None:
    """One box that says what the sampler's checks found, and where to look or what to try."""
    diagnosis = fit.diagnosis
    words = plain(diagnosis.explanation)
    if named := _pointed_to(fit):
        words += f" The checks point to **{named}**."
    elif diagnosis.reasons:
        words += f" {diagnosis.reasons[0].remedy}"
    verdict_box(fit, words)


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


def _divergences(fit: AnyFit) -> str:
    diagnosis, moves = fit.diagnosis, fit.posterior.size
    if not diagnosis.divergences:
        return f"**Did any moves fail? No.** There were no divergences in {moves:,} moves."
    words = (
        f"**Did any moves fail? Yes, {diagnosis.divergences:,} of {moves:,}.** A failed move is called a divergence. "
        "It happens in places like the neck of a funnel, where the sampler's steps are too long. We want none."
    )
    if diagnosis.check(DIVERGENCES).level < Level.GRAVE:
        return f"{words} So few are usually only a small problem."
    words += " Even a few failed moves matter, because some plausible curves may be missing."
    if gathering := [each.tree for each in diagnosis.suspects if diagnosis.evidence.gathers_divergences[each.tree]]:
        which = tree_numbers(fit.target.trees, gathering)
        return f"{words} Most of them happened at similar values of the parameters of {which}."
    return words


def _short_of_draws(fit: AnyFit) -> list[int]:
    """The trees whose ESS is too low, lowest first."""
    ess = fit.diagnosis.evidence.ess
    return [int(tree) for tree in ess.argsort() if ess[tree] < fit.diagnosis.enough_ess]


def _information(fit: AnyFit) -> str:
    diagnosis, trees = fit.diagnosis, fit.target.trees
    bulk, tail = diagnosis.check(BULK_ESS), diagnosis.check(TAIL_ESS)
    question = "Do we have enough draws?"
    if bulk.level is Level.PASSED:
        lowest = f"The lowest effective sample size (ESS) of any parameter is {diagnosis.smallest_ess:,.0f}."
        if tail.level is Level.PASSED:
            return f"**{question} Yes.** {lowest} {bulk.limit}"
        return f"**{question} Only for averages.** {lowest} {plain(tail.finding)} {tail.limit}"
    short = _short_of_draws(fit)
    is_a_trees = fit.target.columns[diagnosis.slowest_column].parameter.per == "tree"
    answer = f"Not for {tree_numbers(trees, short)}" if is_a_trees and 0 < len(short) < len(trees) else "No"
    typical = f"A typical tree here has an ESS of {diagnosis.evidence.typical_ess:,.0f}. " if len(trees) > 2 else ""
    return (
        f"**{question} {answer}.** Each draw resembles the one before it. So our {fit.posterior.size:,} draws "
        "contain less information than unrelated draws would. The effective sample size (ESS) says how many unrelated "
        "draws would give the same information. "
        f"{bulk.limit} "
        f"{typical}The lowest ESS is {diagnosis.smallest_ess:,.0f}, "
        f"for {plain(fit.target.describe(diagnosis.slowest_column))}."
    )


def _agreement(fit: AnyFit) -> str:
    check, chains = fit.diagnosis.check(R_HAT), fit.spec.sampler.chains
    who = f"the {chains} chains" if chains > 1 else "the two halves of the chain"
    words = f"**Do {who} agree? {('Yes', 'Almost', 'Not well', 'No')[check.level]}.** "
    if check.level is Level.PASSED:
        words += f"The highest R-hat is {fit.diagnosis.largest_r_hat:.3f}. {check.limit}"
    else:
        words += f"R-hat compares them, and 1.00 means that they agree. {check.limit} {plain(check.finding)}"
    if check.level is Level.CHANCE:
        diagnosis = fit.diagnosis
        is_same = any(diagnosis.evidence.r_hat[each.tree] == diagnosis.largest_r_hat for each in diagnosis.suspects)
        words += " Alone, this is only a small worry" + (
            ". But it belongs to the tree that also failed another check." if is_same else "."
        )
    return words if chains > 1 else f"{words} With only one chain this check is weak, so it is better to run four."


def _ess_chart(fit: AnyFit, key: str) -> None:
    diagnosis, trees, short = fit.diagnosis, fit.target.trees, _short_of_draws(fit)
    if len(trees) < 2:
        return
    line = f"the dotted line at {diagnosis.enough_ess:,}"
    words = "Each bar shows the lowest ESS among one tree's parameters. "
    words += f"The ESS is below {line} for {tree_numbers(trees, short)}." if short else f"Every bar reaches {line}."
    if diagnosis.suspects:
        words += " Orange marks a tree that the checks point to."
    if fit.target.columns[diagnosis.slowest_column].parameter.per != "tree":
        slowest = plain(fit.target.describe(diagnosis.slowest_column))
        words += f" The lowest ESS of all is that of {slowest}, which has no bar because it belongs to no single tree."
    if diagnosis.evidence.ess.max() > fit.posterior.size:
        words += " A very efficient sampler can have an ESS above the number of draws."
    chart(sampler.ess_by_tree(fit, charts.marks(fit)), words, f"{key}_ess", focuses=True)


def _traces(fit: AnyFit, key: str) -> None:
    """The slowest parameter's trace. If it is too slow, a healthy one stands beside it."""
    diagnosis, target, ess = fit.diagnosis, fit.target, np.nan_to_num(fit.estimates.ess_bulk)
    slow = diagnosis.slowest_column
    alike = target.spans[target.columns[slow].parameter.name]
    fast = alike.start + int(ess[alike].argmax())
    is_slow = ess[slow] < diagnosis.enough_ess or any(each.column == slow for each in diagnosis.suspects)
    is_pair = is_slow and ess[fast] >= diagnosis.enough_ess
    # One chain shows its flat parts best, but only all of them can show that they disagree.
    is_one_enough = is_pair and diagnosis.check(R_HAT).level < Level.NUISANCE
    chain = int(fit.estimates.chain_ess[:, slow].argmin()) if is_one_enough else None
    look = (
        "Look for flat parts, where a line stays near one value for many draws."
        if is_slow
        else "In a healthy trace, the lines move quickly up and down over the same range."
    )
    lines = "for the chain with the lowest ESS" if is_one_enough else "with one line for each chain"
    captions = {slow: f"This trace plot shows {plain(target.describe(slow))}, {lines}. {look}"}
    if is_pair:
        captions[fast] = (
            f"For comparison, this is a healthy trace, for {plain(target.describe(fast))}. "
            "It moves quickly up and down all the time."
        )
    for place, (column, caption), name in zip(
        st.columns(len(captions)), captions.items(), ("trace", "healthy_trace"), strict=False
    ):
        with place:
            chart(sampler.column_traces(fit.posterior, column, 260, chain), caption, f"{key}_{name}")


def _suspects(fit: AnyFit, key: str, investigate: bool) -> None:
    trees, ranked, others = fit.target.trees, fit.diagnosis.suspects, fit.diagnosis.other_suspects
    if ranked:
        say(
            "A tree that the checks point to is called a **problem tree**. The checks test only the calculation. "
            "They do not say that the tree was badly measured."
        )
    named = {trees.label(suspect.tree): suspect for suspect in ranked[:SUSPECTS_SHOWN]}
    named |= dict(list(others.items())[:SUSPECTS_SHOWN])
    # The three checks have already given the evidence on a lone problem tree, if its ESS is too low.
    if len(named) > 1 or others or fit.diagnosis.worst not in _short_of_draws(fit):
        for name, suspect in named.items():
            with st.container(border=True):
                say(f"**{plain(sentence(name))}**\n" + "".join(f"\n- {plain(point)}" for point in suspect.evidence))
    if rest := [suspect.tree for suspect in ranked[SUSPECTS_SHOWN:]]:
        say(f"The checks also point to {tree_list(trees, rest, most=20)}.")
    if investigate and ranked:
        with st.container(horizontal=True):
            for suspect in ranked[:SUSPECTS_SHOWN]:
                investigate_button(fit, suspect.tree, key)


def checks(fit: AnyFit) -> None:
    """A table of every check, with its figure for each chain."""
    found = fit.diagnosis.checks
    by_chain = {
        f"Chain {chain + 1}": [check.by_chain[chain] if check.by_chain else "" for check in found]
        for chain in range(fit.spec.sampler.chains)
    }
    st.table(
        {
            "Check": [
                f"**{check.name}** {_LEVELS[check.level].format(check.level.word)}  \n"
                f"{plain(check.finding)} {check.limit}"
                for check in found
            ],
            **by_chain,
            "What it means, and what to try if it finds a problem": [
                f"{check.meaning} *{check.remedy}*" for check in found
            ],
        },
        border="horizontal",
    )
    st.caption(
        f"The sign ⚠ marks a chain outside a limit. This fit has {count(len(fit.target.columns), 'parameter')}. "
        "When we check many parameters, a few are slightly outside a limit by chance. "
        "We call that a small worry, and it does not change the verdict."
    )


def panel(fit: AnyFit, key: str, investigate: bool = True) -> None:
    """The verdict and the three main checks, with plots if they found a problem. `investigate` offers its buttons."""
    diagnosis, named = fit.diagnosis, _pointed_to(fit)
    verdict_box(
        fit, f"The checks point to {named}. Such trouble is common, and you did nothing wrong." if named else ""
    )
    main = [diagnosis.check(name) for name in (DIVERGENCES, BULK_ESS, TAIL_ESS, R_HAT)]
    shows_plots = diagnosis.verdict is Verdict.UNTRUSTWORTHY or diagnosis.smallest_ess < diagnosis.enough_ess
    say(f"{_divergences(fit)}\n\n{_information(fit)}")
    if shows_plots:
        _ess_chart(fit, key)
        _traces(fit, key)
    say(_agreement(fit))
    for check in diagnosis.reasons:
        if check not in main:
            say(f"**Another check found {check.level.word}.** {plain(check.finding)} {check.limit} {check.meaning}")
    if named:
        _suspects(fit, key, investigate)
    elif diagnosis.reasons:
        say(f"**What can you try?** {diagnosis.reasons[0].remedy}")
    details = st.expander("See the checks in detail", key=f"{key}_checks", on_change="rerun", type="compact")
    if details.open:
        with details:
            if not shows_plots:
                _ess_chart(fit, key)
                _traces(fit, key)
            checks(fit)
