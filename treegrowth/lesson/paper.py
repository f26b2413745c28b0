"""How a fit would be described in the methods of a paper."""

from treegrowth.diagnostics.sampler_checks import BULK_ESS, DIVERGENCES, R_HAT, r_hat_in_words
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import AnyFit
from treegrowth.growth.pooled_growth import GrowthTarget
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.noise import NORMAL
from treegrowth.rings.ring_target import RingTarget
from treegrowth.words import count, plain

_QUOTED = (DIVERGENCES, R_HAT, BULK_ESS)


def _model_and_data(fit: AnyFit) -> str:
    target, trees = fit.target, count(len(fit.target.trees), "tree")
    if isinstance(target, GrowthTarget):
        return f"a pooled growth model to the diameters of {trees}"
    if isinstance(target, RingTarget):
        return f"a state-space model of yearly growth to data from {trees}"
    if fit.spec.code or not isinstance(target, CurveTarget):
        return f"the model “{fit.spec.model_title}” to data from {trees}"
    errors = "normally distributed" if target.noise is NORMAL else target.noise.title.replace("Log-", "log-")
    simulated = "simulated " if not target.trees.source or target.trees.source.simulated else ""
    measurements = count(len(target.trees.year), f"{simulated}measurement")
    return f"{target.model.in_words} to {measurements} of {trees} . We assumed {errors} errors"


def methods(fit: AnyFit) -> str:
    """The model, the sampler and its checks, as they really were."""
    settings, diagnosis = fit.spec.sampler, fit.diagnosis
    divergences = count(diagnosis.divergences, "divergence") if diagnosis.divergences else "no divergences"
    ending = {
        Verdict.TRUSTWORTHY: "",
        Verdict.INEFFICIENT: "".join(
            f" {plain(check.finding)}" for check in diagnosis.reasons if check.name not in _QUOTED
        ),
        Verdict.UNTRUSTWORTHY: " The fit failed its checks, so we do not report its estimates.",
    }[diagnosis.verdict]
    return (
        f"We fitted {_model_and_data(fit)}. "
        f"We ran {count(settings.chains, 'chain')} of {settings.draws:,} draws in Stan. "
        f"The sampler had {divergences}, the highest R-hat was {r_hat_in_words(diagnosis.largest_r_hat)}, and "
        f"the lowest ESS was {diagnosis.smallest_ess:,.0f}.{ending}"
    )
