"""Several fits side by side, as the sampler saw them."""

import streamlit as st

from treegrowth.diagnostics.sampler_checks import TREE_DEPTH, r_hat_in_words
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import AnyFit
from treegrowth.ui.words import tree_list
from treegrowth.words import count, plain

_COLOURS = {Verdict.TRUSTWORTHY: "green", Verdict.INEFFICIENT: "orange", Verdict.UNTRUSTWORTHY: "red"}


def _row(fit: AnyFit) -> dict[str, str]:
    diagnosis = fit.diagnosis
    suspects = [suspect.tree for suspect in diagnosis.suspects]
    share = f" ({diagnosis.divergences / fit.posterior.size:.1%} of moves)"
    return {
        "The checks found": f":{_COLOURS[diagnosis.verdict]}[{diagnosis.verdict.in_words}]",
        "Divergences": f"{diagnosis.divergences:,}{share if diagnosis.divergences else ''}",
        "Lowest ESS": f"{diagnosis.smallest_ess:,.0f}",
        "Highest R-hat": r_hat_in_words(diagnosis.largest_r_hat),
        "Problem trees": tree_list(fit.target.trees, suspects, most=3) if suspects else "none",
        "Computing time": count(max(round(fit.core_seconds), 1), "second"),
    }


def scorecard(fits: dict[str, AnyFit], extra: dict[str, list[str]] | None = None) -> None:
    """A row for each fit, by its name. `extra` holds further columns."""
    rows = [{"Fit": f"**{name}**", **_row(fit)} for name, fit in fits.items()]
    st.table({column: [row[column] for row in rows] for column in rows[0]} | (extra or {}), border="horizontal")
    for name, fit in fits.items():
        if fit.diagnosis.verdict is Verdict.INEFFICIENT:
            st.caption(_small_problem(name, fit))


def _small_problem(name: str, fit: AnyFit) -> str:
    if found := [check.finding for check in fit.diagnosis.reasons if check.name != TREE_DEPTH]:
        words = f"The fit “{name}” has a small problem. {plain(' '.join(found))} That is good enough for this test."
    else:
        words = (
            f"What is the small problem of the fit “{name}”? A move is made of steps, and Stan allows only so many in "
            "one move. Some moves of this fit reached that limit. That does not make the draws wrong."
        )
    return words
