"""From the arguments of `tg.fit` to a request: the model, the data, and the defaults that suit them."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, cast

from treegrowth.api import weighing
from treegrowth.api.files import Files, Sources, listed
from treegrowth.api.reading import read_with_notes
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.climate import read_climate
from treegrowth.data.own import OWN
from treegrowth.data.reading.files import File
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.drivers.of_years import Weather
from treegrowth.fitting.effects import design_of
from treegrowth.fitting.options import with_options
from treegrowth.fitting.request import Request, request_for
from treegrowth.fitting.spec import FitSpec, one_of
from treegrowth.growth.pooled_growth import POOLED_GROWTH
from treegrowth.lab import stanc
from treegrowth.lab.program import DATA, Program
from treegrowth.lab.starters import STARTERS
from treegrowth.lesson import baseline
from treegrowth.lesson.step_fits import HIERARCHICAL
from treegrowth.models import MODELS, REGRESSION
from treegrowth.models.simulation import SIMULATED
from treegrowth.posterior import stan_code
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS, prior_values_in_words
from treegrowth.rings.state_space import StateSpace
from treegrowth.words import count

Data: TypeAlias = Sources | Stand | Site | None
Tell: TypeAlias = Callable[..., None]


def describe(model: str | os.PathLike[str] | None, data: Data, options: Mapping[str, Any], tell: Tell) -> Request:
    """The request that these arguments stand for. `tell` hears of each choice that is made for the user."""
    options = {name: value for name, value in options.items() if value is not None}
    is_simulated = isinstance(data, str) and data == SIMULATED
    files, priors = Files() if is_simulated else Files.taken_from(options), options.pop("prior", {})
    lesson_priors, starter = options.pop("lesson_priors", False), options.pop("starter", None)
    if model is None:
        if data is None or listed(files.rings):
            raise Refusal(f"Say which model to fit; choose from {', '.join(ALL_MODELS)}.")
        data = cast(Stand, _load(data, files, False, tell))
        model = POOLED_GROWTH.name if baseline.has_too_few_visits(data) else HIERARCHICAL
        tell(f"No model was named, and {model} suits the number of visits to these trees.")
    name, code = _model_and_code(os.fspath(model), starter, tell)
    of_rings = isinstance((STARTERS[name].base if code else ALL_MODELS[name]), StateSpace)
    if "noise" in options and (code or name not in (*MODELS, REGRESSION.name)):
        raise Refusal(f"--noise is for the workshop's growth curves; {model} has its own observation errors.")
    if files.climate is not None and not of_rings:
        raise Refusal(f"--climate is for the models with rings, not {model}: censuses cannot see single years.")
    if listed(files.rings) and not of_rings:
        raise Refusal(f"--rings is for the ring and census models, not {model}.")

    # A simulated stand is made from the spec itself.
    found = None if is_simulated and not of_rings else _load(data, files, of_rings, tell)
    spec = FitSpec(model=name, data=found.source.name if found else SIMULATED, code=code)
    widened: dict[str, float] = {}
    if isinstance(found, Site):
        spec = spec.selecting(since=found.first_years[-1])
        if files.climate is not None:
            found = replace(found, own_climate=read_climate(files.open(files.climate)))
    elif found and spec.data.startswith(OWN):
        visits = 2 if spec.base is POOLED_GROWTH else baseline.propose_rules(found).min_visits
        spec = spec.selecting(min_visits=visits)
        if spec.base is not POOLED_GROWTH and visits < Rules().min_visits and "min_visits" not in options:
            tell(f"Trees need {visits} visits, since few have more. The model pooled-growth is made for such data.")
        widened = {} if lesson_priors else baseline.propose_prior_values(found)
    spec = with_options(spec, options)
    if isinstance(found, Stand) and isinstance(spec.selection, Rules):
        _check_subset(found, spec.selection)

    chosen = _checked_priors(priors, spec)
    spec = spec.replace(prior_values=widened | chosen)
    request = request_for(spec, lambda name: cast(Stand | Site, found))
    if isinstance(request.target.trees, RingRecords):
        tell(*weighing.left_out(request.target.trees))
    if isinstance(found, Stand) and isinstance(spec.selection, Rules) and spec.data.startswith(OWN):
        visits = clean(found, spec.selection).visits
        if (
            short := visits.tree_id[visits.removed_by != "subset"].nunique()
            - len(request.target.trees)
            - len(spec.selection.dropped)
        ):
            tell(
                f"The fit leaves out {count(short, 'tree')} with fewer than {spec.selection.min_visits} measured "
                "visits."
            )
    tell(*design_of(request.target).notes)
    if files.climate is not None and not any(map(Weather.named, spec.drivers)):
        tell("The file of weather is not used, because no --driver such as rain:6-8 asks for it.")
    used = {each.name for prior in request.target.priors for each in prior.hyperparameters}
    unasked = {name: value for name, value in spec.prior_values.items() if name in used - set(chosen)}
    tell(*(f"To suit these trees, the priors put the {words}." for words in prior_values_in_words(unasked)))
    tell(*(f"The prior {name} has no effect: {model} does not ask for it." for name in chosen if name not in used))
    return request


def _model_and_code(model: str, starter: str | None, tell: Tell) -> tuple[str, str]:
    if not model.lower().endswith(".stan"):
        if starter:
            raise Refusal(f"--starter is for a .stan file, not for the model {model}.")
        return one_of("model", model, ALL_MODELS).name, ""
    code = File.at(model).text
    try:
        program = stanc.check(code)
    except stanc.StanError as error:
        raise Refusal(f"{model}, line {error.line}: {error}" if error.line else f"{model}: {error}") from None
    if starter is None:
        starter = _nearest_starter(program)
        tell(f"{model} takes its data, priors and starting values from {starter}; --starter changes that.")
    return one_of("starter", starter, STARTERS).key, code


def _nearest_starter(program: Program) -> str:
    """The model that has the data which the program asks for, and declares the most parameters as it does."""

    def distance(name: str) -> tuple[int, int, bool]:
        theirs = stan_code.source(ALL_MODELS[name].program)
        offered = set(re.findall(r"\w+", " ".join([stan_code.blocks(theirs)["data"], *DATA])))
        declared = (
            (stan_code.declaration(code, each) for code in (program.code, theirs)) for each in program.parameters
        )
        unlike = sum(own != other for own, other in declared)
        return len(set(program.inputs) - offered), unlike, name != STARTERS["skeleton"].base.name

    return min((name for name in ALL_MODELS if name in STARTERS), key=distance)


def _load(data: Data, files: Files, of_rings: bool, tell: Tell) -> Stand | Site:
    if isinstance(data, Stand | Site):
        if isinstance(data, Site) != of_rings:
            raise Refusal("Growth curves take repeat diameters, and the ring and census models take rings.")
        return data
    if of_rings and not listed(files.rings):
        if not isinstance(data, str | os.PathLike | None):
            raise Refusal("Ring and census models need ring widths too: give them as rings=.")
        return load_site(os.fspath(data or _default_data(REAL_RINGS, PRACTICE_RINGS, tell)))
    if data is None and not of_rings:
        data = _default_data(REAL, PRACTICE, tell)
    if isinstance(data, str) and data in CATALOGUE and not of_rings:
        return load_stand(data)
    found, notes = read_with_notes(data, files)
    tell(*notes)
    return found


def _default_data(real: str, simulated: str, tell: Tell) -> str:
    try:
        CATALOGUE[real].fetch()
    except Refusal as refusal:
        tell(f"{refusal} Using the simulated data {simulated}.")
        return simulated
    return real


def _check_subset(stand: Stand, rules: Rules) -> None:
    for kind, wanted, known in (("species", rules.species, stand.species), ("plot", rules.plots, stand.plots)):
        if unknown := [name for name in wanted if name not in known]:
            choices = ", ".join(map(repr, known[:30]))
            raise Refusal(f"{stand.source.title} has no {kind} {unknown[0]!r}; choose from {choices}.")


def _checked_priors(priors: Any, spec: FitSpec) -> dict[str, float]:
    """A FitSpec ignores a prior that its model lacks, but someone who names one must be told."""
    if not isinstance(priors, Mapping):
        raise Refusal('Give priors by name, as in prior={"growth_rate": 3}.')
    known = spec.hyperparameters
    checked = {}
    for name, value in priors.items():
        if name not in known:
            raise Refusal(f"This model has no prior {name!r}; it has {', '.join(known)}.")
        limits = known[name]
        try:
            checked[name] = float(value)
        except (TypeError, ValueError):
            checked[name] = float("nan")
        if not limits.low <= checked[name] <= limits.high:
            raise Refusal(f"The prior {name} must be a number from {limits.low:g} to {limits.high:g}, not {value}.")
    return checked
