"""One verdict on a fit, from all of its checks."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from treegrowth.diagnostics.sampler_checks import ESS_PER_CHAIN, Check, Level, run_checks
from treegrowth.diagnostics.suspects import Evidence, Suspect, name_suspects, weigh_evidence
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior, Target


class Verdict(StrEnum):
    TRUSTWORTHY = "trustworthy"
    INEFFICIENT = "trustworthy but inefficient"
    UNTRUSTWORTHY = "not to be trusted"


@dataclass(frozen=True)
class Diagnosis:
    verdict: Verdict
    checks: tuple[Check, ...]
    evidence: Evidence
    suspects: tuple[Suspect, ...]
    """Empty unless the fit is not to be trusted."""
    other_suspects: dict[str, Suspect]
    """Species and years, by a name such as “species QURU”."""
    divergences: int
    smallest_ess: float
    enough_ess: int

    @property
    def worst(self) -> int:
        """The prime suspect, or in a fit without one, the tree that the sampler likes least."""
        return self.suspects[0].tree if self.suspects else int(self.evidence.trouble.argmax())

    @property
    def reasons(self) -> tuple[Check, ...]:
        """The checks that decided the verdict."""
        level = max(Level.NUISANCE, *(check.level for check in self.checks))
        return tuple(check for check in self.checks if check.level == level)

    @property
    def explanation(self) -> str:
        if not self.reasons:
            return f"No transition diverged, the chains agree, and the smallest ESS is {self.smallest_ess:,.0f}."
        findings = "; ".join(check.finding for check in self.reasons[:3])
        strays = (
            " The divergences point at no particular tree."
            if self.divergences and not (self.suspects or self.other_suspects)
            else ""
        )
        return f"{findings[0].upper()}{findings[1:]}.{strays}"


def diagnose(posterior: Posterior[Target], estimates: Estimates, target_acceptance: float, max_depth: int) -> Diagnosis:
    checks = run_checks(posterior, estimates, target_acceptance, max_depth)
    level = max(check.level for check in checks)
    verdict = {Level.GRAVE: Verdict.UNTRUSTWORTHY, Level.NUISANCE: Verdict.INEFFICIENT}.get(level, Verdict.TRUSTWORTHY)
    evidence, enough = (
        weigh_evidence(posterior, estimates, posterior.target.tree_columns),
        ESS_PER_CHAIN * len(posterior.draws),
    )
    failed = verdict is Verdict.UNTRUSTWORTHY
    others = {
        f"{kind} {names[suspect.tree]}": suspect
        for kind, (names, columns) in posterior.target.other_columns.items()
        for suspect in name_suspects(posterior, weigh_evidence(posterior, estimates, columns), enough)
    }
    return Diagnosis(
        verdict,
        checks,
        evidence,
        name_suspects(posterior, evidence, enough) if failed else (),
        others if failed else {},
        divergences=int(posterior.divergent.sum()),
        smallest_ess=float(np.nan_to_num(estimates.ess_bulk).min()),
        enough_ess=enough,
    )
