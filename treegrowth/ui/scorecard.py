"""Several fits side by side, as the sampler saw them."""

import streamlit as st

from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import AnyFit
from treegrowth.ui.words import tree_list

_COLOURS = {Verdict.TRUSTWORTHY: "green", Verdict.INEFFICIENT: "orange", Verdict.UNTRUSTWORTHY: "red"}


def _row(fit: AnyFit) -> dict[str, str]:
    diagnosis = fit.diagnosis
    suspects = [suspect.tree for suspect in diagnosis.suspects]
    return {
        "Verdict": f":{_COLOURS[diagnosis.verdict]}[{diagnosis.verdict}]",
        "Divergences": f"{diagnosis.divergences:,} of {fit.posterior.size:,}",
        "Smallest ESS": f"{diagnosis.smallest_ess:,.0f}",
        "Problem trees": tree_list(fit.target.trees, suspects, most=3) if suspects else "none",
        "Core time": f"{fit.core_seconds:.0f} s",
    }


def scorecard(fits: dict[str, AnyFit], extra: dict[str, list[str]] | None = None) -> None:
    rows = [{"Fit": f"**{name}**", **_row(fit)} for name, fit in fits.items()]
    st.table({column: [row[column] for row in rows] for column in rows[0]} | (extra or {}), border="horizontal")
