"""Several fits side by side, as the sampler saw them."""

import streamlit as st

from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import AnyFit
from treegrowth.ui.words import tree_list
from treegrowth.words import count

_COLOURS = {Verdict.TRUSTWORTHY: "green", Verdict.INEFFICIENT: "orange", Verdict.UNTRUSTWORTHY: "red"}


def _row(fit: AnyFit) -> dict[str, str]:
    diagnosis = fit.diagnosis
    suspects = [suspect.tree for suspect in diagnosis.suspects]
    return {
        "The checks found": f":{_COLOURS[diagnosis.verdict]}[{diagnosis.verdict.in_words}]",
        "Divergences": f"{diagnosis.divergences:,} of {fit.posterior.size:,}",
        "Lowest ESS": f"{diagnosis.smallest_ess:,.0f}",
        "Problem trees": tree_list(fit.target.trees, suspects, most=3) if suspects else "none",
        "Computing time": count(max(round(fit.core_seconds), 1), "second"),
    }


def scorecard(fits: dict[str, AnyFit], extra: dict[str, list[str]] | None = None) -> None:
    """A row for each fit, by its name. `extra` holds further columns."""
    rows = [{"Fit": f"**{name}**", **_row(fit)} for name, fit in fits.items()]
    st.table({column: [row[column] for row in rows] for column in rows[0]} | (extra or {}), border="horizontal")
