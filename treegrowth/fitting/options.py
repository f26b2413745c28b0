"""A fit's description as flat keywords, as `tg.fit` and the command take it. Each goes to the field of its name."""

from collections.abc import Mapping
from typing import Any, get_origin

from treegrowth.fitting.spec import FitSpec
from treegrowth.models.simulation import SIMULATED
from treegrowth.refusal import Refusal, Validated

OPTION_NAMES = {"prior_values": "prior", "dropped": "drop", "plots": "plot", "drivers": "driver"}
"""The fields that go by the shorter name of a repeatable option."""
_PARTS = ("sampler", "selection")
"""In this order, so that `seed` is the sampler's."""


def _fields(record: Validated) -> dict[str, str]:
    return {OPTION_NAMES.get(field, field): field for field in type(record).model_fields}


def _shaped(record: Validated, field: str, value: Any) -> Any:
    """One value will do for a list, and a list of one for a value. Ids and plots are text, even if they are digits."""
    annotation = type(record).model_fields[field].annotation
    is_list = hasattr(value, "__iter__") and not isinstance(value, str | Mapping | Validated)
    values = list(value) if is_list else [value]
    if annotation in (str, str | None, tuple[str, ...]):
        values = list(map(str, values))
    return values[0] if len(values) == 1 and get_origin(annotation) is not tuple else tuple(values)


def with_options(spec: FitSpec, options: Mapping[str, Any]) -> FitSpec:
    """The spec with each option set in its sampler, in its selection or in itself."""
    for option, value in options.items():
        part = next((part for part in _PARTS if option in _fields(getattr(spec, part))), None)
        record = getattr(spec, part) if part else spec
        if option not in _fields(record):
            known = [name for part in _PARTS for name in _fields(getattr(spec, part))]
            known += [name for name in _fields(spec) if name not in ("model", "data", "code", *_PARTS)]
            raise Refusal(f"A fit of {spec.model} has no option {option!r}; it has {', '.join(known)}.")
        field = _fields(record)[option]
        changed = record.replace(**{field: _shaped(record, field, value)})
        spec = spec.replace(**{part: changed}) if part else changed
    return spec


def _changes(record: Validated, usual: Validated) -> dict[str, Any]:
    before = usual.model_dump(mode="json")
    return {name: value for name, value in record.model_dump(mode="json").items() if value != before[name]}


def options_of(spec: FitSpec) -> dict[str, Any]:
    """The options that make this spec out of the plainest one of its model and data."""
    plain = FitSpec(model=spec.model, data=spec.data, code=spec.code)
    own = {name: value for name, value in _changes(spec, plain).items() if name not in _PARTS}
    selection = _changes(spec.selection, plain.selection)
    if spec.data == SIMULATED and selection:
        # A recipe has its own seed and trees, which are not the options of those names.
        selection = {"selection": selection}
    flat = selection | own | _changes(spec.sampler, plain.sampler)
    return {OPTION_NAMES.get(name, name): value for name, value in flat.items()}
