"""From a column of values to the terms of a regression on log growth, and from their effects back to words."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import Containment, Hyperparameter
from treegrowth.refusal import Refusal
from treegrowth.words import count, first_few

FEWEST_IN_A_CLASS, MOST_CLASSES = 5, 30
OTHER, MISSING = "other", "missing"
EFFECT = Parameter("effect", "effect", "change in log growth", "in logs", per="term")
EFFECT_PRIOR = Containment(
    "effect", Hyperparameter("effect_bound", "Largest plausible effect of a driver", "in logs", 2.32, 0.05, 20), False
)


@dataclass(frozen=True, eq=False)
class Term:
    """One column of a regression. Its effect is the change in log growth for a change of 1 in its values."""

    name: str
    values: Floats
    change: str
    """The change that it is reported for, such as “twice the diameter”, in plain text."""
    step: float = 1
    """That change, in the units of the values."""

    def percent(self, effect: Floats | float) -> Floats:
        """How much faster growth is after that change."""
        return 100 * np.expm1(self.step * np.asarray(effect))

    def in_words(self, middle: float, low: float, high: float) -> str:
        """A sentence for an effect and its 90% interval."""
        typical, least, most = (
            f"{abs(percent):.0f}% {'faster' if percent >= 0 else 'slower'}"
            for percent in self.percent(np.array([middle, low, high]))
        )
        return (
            f"{self.change[0].upper()}{self.change[1:]} goes with {typical} growth (90% interval: {least} to {most})."
        )


@dataclass(frozen=True, eq=False)
class Design:
    """Some terms, and sentences on what was done about missing and rare values."""

    terms: tuple[Term, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def joined(cls, parts: Iterable["Design"]) -> "Design":
        """All of their terms and notes."""
        parts = list(parts)
        return cls(*(tuple(each for part in parts for each in getattr(part, field)) for field in ("terms", "notes")))

    @property
    def names(self) -> tuple[str, ...]:
        """What the effects are called."""
        return tuple(term.name for term in self.terms)

    @property
    def matrix(self) -> Floats:
        """Terms by trees or years. Each is centred, so that the intercept describes an average one."""
        return np.array([term.values - term.values.mean() for term in self.terms])

    @property
    def rough_variances(self) -> Floats:
        """Those of the effects, if the residuals had a variance of 1."""
        return np.array([1 / (1 + len(term.values) * term.values.var()) for term in self.terms])


def standardised(name: str, values: pd.Series, more: str) -> Term:
    """Numbers in standard deviations, with the average for a missing one. `more` has {} for one of those."""
    if not values.std() > 0:
        raise Refusal(f"The driver {name} has the same value everywhere, so it cannot explain anything.")
    scaled = ((values - values.mean()) / values.std()).fillna(0)
    return Term(name, scaled.to_numpy(float), more.replace("{}", f"{float(f'{values.std():.2g}'):g}", 1))


def numeric(name: str, values: pd.Series, more: str) -> Design:
    """A term for a trait, and one for the trees that lack it, so that they cannot bend the first."""
    term, lacking = standardised(name, values, more), values.isna()
    if not lacking.any():
        return Design((term,))
    own = Term(f"{name}={MISSING}", lacking.to_numpy(float), f"having no value of {name}")
    note = f"The value of {name} is missing for {count(lacking.sum(), 'tree')}. They have an effect of their own."
    return Design((term, own), (note,))


def classes(name: str, values: pd.Series, reference: str = "", codes: dict[str, str] | None = None) -> Design:
    """A term for each class but the reference, which is the commonest unless another is given."""
    sizes = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    common, rare = list(sizes.index[sizes >= FEWEST_IN_A_CLASS]), list(sizes.index[sizes < FEWEST_IN_A_CLASS])
    if len(common) > MOST_CLASSES:
        raise Refusal(f"The driver {name} has {len(common)} classes, and the limit is {MOST_CLASSES}.")
    if len(common) < 1 or len(common) + bool(rare) < 2:
        raise Refusal(f"The driver {name} needs at least two classes, and one with {FEWEST_IN_A_CLASS} trees or more.")
    reference = reference if reference in common else common[0]
    order = list(codes or ())
    others = sorted(
        set(common) - {reference}, key=lambda each: (order.index(each) if each in order else len(order), each)
    )
    members = {each: values == each for each in others} | {
        OTHER: values.isin(rare) | (values == OTHER) & (reference != OTHER),
        MISSING: values.isna(),
    }
    terms = tuple(
        Term(
            f"{name}={(codes or {}).get(each, each)}",
            flags.to_numpy(float),
            f"{name} “{each}” instead of “{reference}”",
        )
        for each, flags in members.items()
        if flags.any()
    )
    notes = []
    if rare:
        notes += [
            f"Classes of {name} with fewer than {FEWEST_IN_A_CLASS} trees are joined as “{OTHER}”: {first_few(rare)}."
        ]
    if lacking := values.isna().sum():
        notes += [f"The {name} class was not recorded for {count(lacking, 'tree')}, so they form a separate group."]
    return Design(terms, tuple(notes))
