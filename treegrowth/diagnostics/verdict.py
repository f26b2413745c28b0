"""One verdict on a fit, from all of its checks."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from treegrowth.diagnostics.sampler_checks import BY_CHANCE, ESS_PER_CHAIN, R_HAT, R_HAT_LIMIT, Check, Level, run_checks
from treegrowth.diagnostics.suspects import Evidence, Suspect, name_suspects, weigh_evidence
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior, Target


class Verdict(StrEnum):
    """What the checks add up to. Programs read the values; people read `in_words`."""

    TRUSTWORTHY = "trustworthy"
    INEFFICIENT = "trustworthy but inefficient"
    UNTRUSTWORTHY = "not to be trusted"

    @property
    def in_words(self) -> str:
        """What the checks found. They can find a problem, but they cannot prove that a fit is right."""
        return {
            Verdict.TRUSTWORTHY: "no problem",
            Verdict.INEFFICIENT: "a small problem",
            Verdict.UNTRUSTWORTHY: "a serious problem",
        }[self]

    @property
    def headline(self) -> str:
        """What the checks found, and whether the results can be used."""
        advice = {
            Verdict.INEFFICIENT: " You can use these results with care.",
            Verdict.UNTRUSTWORTHY: " Do not use these results yet.",
        }
        return f"The sampler's checks found {self.in_words}.{advice.get(self, '')}"


@dataclass(frozen=True)
class Diagnosis:
    """A fit's checks, their verdict, and the trees that they point to."""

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
    largest_r_hat: float
    slowest_column: int
    """The parameter with the smallest ESS, whether or not it belongs to a tree."""

    def check(self, name: str) -> Check:
        """One of the checks, by name."""
        return next(check for check in self.checks if check.name == name)

    @property
    def worst(self) -> int:
        """The prime suspect, or in a fit without one, the tree that was hardest to sample."""
        return self.suspects[0].tree if self.suspects else int(self.evidence.trouble.argmax())

    @property
    def reasons(self) -> tuple[Check, ...]:
        """The checks that decided the verdict."""
        level = max(Level.NUISANCE, *(check.level for check in self.checks))
        return tuple(check for check in self.checks if check.level == level)

    @property
    def explanation(self) -> str:
        """The reasons for the verdict, in sentences of plain text."""
        if not self.reasons:
            return (
                f"There were no divergences, the highest R-hat is {self.largest_r_hat:.3f}, "
                f"and the lowest effective sample size (ESS) is {self.smallest_ess:,.0f}."
            ) + (
                f" {BY_CHANCE}"
                if self.check(R_HAT).level is Level.CHANCE and round(self.largest_r_hat, 3) > R_HAT_LIMIT
                else ""
            )
        sentences = [f"{check.finding} {check.limit}" for check in self.reasons[:3]]
        if self.divergences and not (self.suspects or self.other_suspects):
            sentences.append("The divergences point to no particular tree.")
        return " ".join(sentences)


def diagnose(posterior: Posterior[Target], estimates: Estimates, target_acceptance: float, max_depth: int) -> Diagnosis:
    """Run every check on a fit's draws, and reach a verdict."""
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
        largest_r_hat=float(np.nan_to_num(estimates.r_hat, nan=np.inf).max()),
        slowest_column=int(np.nan_to_num(estimates.ess_bulk).argmin()),
    )
