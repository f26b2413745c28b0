"""The fits that a learner has seen."""

from typing import Self

from treegrowth.diagnostics.verdict import Verdict
from treegrowth.engines.engine import with_version
from treegrowth.fitting.fit import AnyFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.refusal import Validated


class PastFit(Validated):
    """A fit's spec, which makes it again, and how it went, which outlasts its draws and its data."""

    spec: FitSpec
    source: str = ""
    """The title of the data. It and all below are empty until the learner has seen the fit."""
    trees: int | None = None
    verdict: str = ""
    divergences: int | None = None
    problem_trees: tuple[str, ...] = ()
    engine: str = ""
    is_trial: bool = False
    """Made only to test another fit, by a forecast or under other priors."""

    @property
    def finding(self) -> str:
        """What the sampler's checks found, in the lesson's words. It is empty until the learner has seen the fit."""
        return next((verdict.in_words for verdict in Verdict if verdict == self.verdict), "")

    @classmethod
    def of(cls, fit: AnyFit, is_trial: bool = False) -> Self:
        """The record of a finished fit."""
        trees, diagnosis = fit.target.trees, fit.diagnosis
        return cls(
            spec=fit.spec,
            source=trees.source.title if trees.source else "a simulated stand",
            trees=len(trees),
            verdict=str(diagnosis.verdict),
            divergences=diagnosis.divergences,
            problem_trees=tuple(trees.ids[suspect.tree] for suspect in diagnosis.suspects[:5]),
            engine=with_version(fit.request.engine),
            is_trial=is_trial,
        )
