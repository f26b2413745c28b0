"""The description of a fit, and the keys that follow from it."""

import base64
import json
from dataclasses import replace

import numpy as np
import pytest

from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.site import load_site
from treegrowth.data.species import Equation
from treegrowth.engines import toolchain
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.request import Request, request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab.starters import STARTERS
from treegrowth.models.hierarchical import Hierarchical
from treegrowth.models.simulation import SIMULATED
from treegrowth.refusal import Refusal
from treegrowth.registry import hyperparameters_of
from treegrowth.rings.planting import Planting

CURVE = FitSpec(model="gompertz", data="practice", selection=Rules(first=60))
RINGS = FitSpec(model="rings-census", data="practice-rings")
SIMULATION = FitSpec(model="gompertz", data=SIMULATED)
OTHER_VALUES = {
    "sampler": {"seed": 1, "chains": 2, "warmup": 600, "draws": 600, "target_acceptance": 0.9, "max_depth": 8},
    CURVE: {
        "first": 30,
        "species": ["TSHE"],
        "plots": ["1"],
        "drop_dead": False,
        "min_visits": 6,
        "dropped": ["SIM-1-003"],
        "only": "SIM-1-003",
        "hide_last_visits": True,
        "until": 2005,
    },
    RINGS: {"plot": "P1", "since": 1980, "cored_only": True, "first": 20, "dropped": ["SIM003"]},
    SIMULATION: {
        "trees": 5,
        "rate": 0.5,
        "spread": 0.1,
        "sigma": 0.3,
        "visits": 4,
        "stalled": True,
        "seed": 2,
        "dropped": ["LAB-01"],
    },
}


@pytest.mark.parametrize("spec", [CURVE, RINGS, SIMULATION], ids=lambda spec: spec.data)
def test_each_field_in_turn_gives_a_new_key_label_and_file_name(spec):
    assert set(OTHER_VALUES[spec]) == set(type(spec.selection).model_fields)
    assert set(OTHER_VALUES["sampler"]) == set(SamplerSettings.model_fields)
    fields = {"model", "data", "selection", "noise", "published", "prior_values", "sampler", "code", "engine"}
    assert set(FitSpec.model_fields) == fields | {"drivers", "trend", "planted"}
    others = [spec.selecting(**{name: value}) for name, value in OTHER_VALUES[spec].items()]
    others += [spec.sampling(**{name: value}) for name, value in OTHER_VALUES["sampler"].items()]
    for name, each in hyperparameters_of(spec.base).items():
        # The prior of effects counts only where there is a driver.
        drivers = ("size",) if name == "effect_bound" else ()
        others.append(spec.replace(prior_values={name: 1.5 * each.default}, drivers=drivers))
    others += (
        [spec.replace(model="census"), spec.replace(published=True)]
        if spec is RINGS
        else [spec.replace(noise="student-t")]
    )
    others += [] if spec is RINGS else [spec.replace(model="square-root")]
    if spec is RINGS:
        rainy = spec.replace(drivers=("rain:6-8",))
        others += [spec.replace(drivers=("size",)), rainy, rainy.replace(trend=False)]
        others.append(rainy.replace(planted=Planting(effect=0.1)))
    others.append(spec.replace(engine="stanli"))
    specs = [spec, *others]
    assert len({each.file_name for each in specs}) == len(specs)
    assert len({(each.label, each.sampler.in_words()) for each in specs}) == len(specs)
    # The practice site has one plot, and no dead tree among the first 60 need have a diameter.
    same_data = [
        each
        for each in others
        if getattr(each.selection, "plot", None) or not getattr(each.selection, "drop_dead", True)
    ]
    keys = [request_for(each).draws_key for each in specs if each not in same_data]
    assert len(set(keys)) == len(keys)
    assert all(FitSpec.model_validate_json(each.model_dump_json(exclude_defaults=True)) == each for each in specs)


def test_the_key_covers_the_readings_the_program_the_starts_the_metric_and_the_engine(
    trees, home, tmp_path, monkeypatch
):
    def key(trees=trees, **changes):
        return Request.of(FitSpec(model="hierarchical", data="practice", **changes), trees).draws_key

    keys, code = [key(), key(replace(trees, diameter=trees.diameter + 0.1))], STARTERS["hierarchical"].code
    keys += [key(code=code), key(code=code + "// edited")]
    for name, other in (("start", lambda *_: {"sigma": 1}), ("rough_variances", lambda *_: {})):
        with monkeypatch.context() as patch:
            patch.setattr(Hierarchical, name, other)
            keys.append(key())
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "stanc").touch()
    (tmp_path / "makefile").write_text("CMDSTAN_VERSION := 2.38.0\n")
    monkeypatch.setenv("CMDSTAN", str(tmp_path))
    assert toolchain.find_toolchain() == toolchain.Toolchain("2.38.0", tmp_path)
    assert len({*keys, key()}) == len(keys) + 1


def test_priors_that_a_model_does_not_use_leave_its_spec_alone():
    assert CURVE.replace(prior_values={"time_scale_median": 5, "diameter": 150}) == CURVE
    with pytest.raises(Refusal, match="no prior allows"):
        CURVE.replace(prior_values={"height": 5})


def test_the_metric_follows_the_names_in_the_program_and_not_the_order_of_the_model(trees, monkeypatch):
    def metric():
        return Request.of(FitSpec(model="hierarchical", data="practice"), trees).sampler_input().metric

    before, variances = metric(), Hierarchical().rough_variances(trees)
    monkeypatch.setattr(Hierarchical, "rough_variances", lambda *_: dict(reversed(variances.items())))
    species = len(trees.species_codes)
    assert metric() == before and json.loads(before)["inv_metric"][2 * species + 2] == 1 / len(trees.year)


@pytest.mark.quick
def test_another_plot_area_or_equation_gives_other_biomass_from_the_same_draws(fitter, monkeypatch):
    site, spec = load_site("practice-rings"), RINGS.replace(model="rings").sampling(chains=1, warmup=100, draws=100)
    first = fitter.fit(request_for(spec))
    monkeypatch.setattr(fitter, "_sample", None)
    doubled = site.design.replace(hectares=2 * site.design.hectares, nests=[(20, 2 * site.design.nests[0].hectares)])
    larger = fitter.fit(request_for(spec, lambda name: replace(site, design=doubled)))
    assert larger.results.biomass == pytest.approx(first.results.biomass / 2, rel=1e-4)
    heavier = {
        code: Equation(b0 + np.log(3), b1) for code in set(site.trees.species) for b0, b1 in [site.equation(code)]
    }
    tripled = fitter.fit(request_for(spec, lambda name: replace(site, own_equations=heavier)))
    assert tripled.results.biomass == pytest.approx(3 * first.results.biomass, rel=1e-4)


def test_another_year_for_a_trees_only_visit_gives_other_results():
    site, spec = load_site("practice-rings"), RINGS.replace(model="census")
    readings = site.readings.copy()
    only_visit = (readings.groupby("tree_id").year.transform("size") == 1) & (readings.year == 1962)
    readings.loc[only_visit.idxmax(), "year"] = 1969
    before, after = request_for(spec), request_for(spec, lambda name: replace(site, readings=readings))
    assert before.draws_key == after.draws_key and before.key != after.key


def test_a_tree_keeps_its_number_in_any_subset(practice):
    whole, hemlocks = clean(practice, Rules()).trees, clean(practice, Rules(species=("TSHE",), plots=("2",))).trees
    assert len(whole) > 200 and hemlocks.labels.items() <= whole.labels.items()


def test_an_investigated_fit_travels_in_a_link_and_lapses_with_the_data_or_the_choices():
    choices = Choices(stand="practice", prior_values={"time_scale_median": 5})
    spec = choices.step_fits("practice").spec("gompertz-timescale", noise="student-t")
    choices = choices.investigating(spec, "practice")
    assert transfer.read_link(transfer.to_link(choices)).investigated_fit("practice") == spec
    assert choices.investigated_fit("own-123") is None
    assert choices.reset("practice").investigated_fit("practice") is None
    assert choices.replace(rules={"practice": Rules(first=30)}).investigated_fit("practice") is None


def test_a_released_link_keeps_the_first_22_trees_that_it_left_unsaid():
    released = {"version": 1, "choices": {"rules": {"practice": {"min_visits": 6}}}}
    link = base64.urlsafe_b64encode(json.dumps(released).encode()).decode()
    assert transfer.read_link(link).rules == {"practice": Rules(first=22, min_visits=6)}
