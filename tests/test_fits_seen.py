"""The fits that a learner has seen are listed, told apart, and forgotten when their data or choices are."""

import json
import re

import numpy as np
import pytest

from tests.helpers import HASTY, eventually
from tests.hints import numbers
from tests.reading import table
from tests.test_every_choice import UPLOADS, reader  # noqa: F401
from tests.test_own_data import giants, upload
from treegrowth.classroom.choices import Draft
from treegrowth.data.cleaning import Rules
from treegrowth.data.stand import REAL
from treegrowth.models import MODELS, REGRESSION
from treegrowth.posterior import stan_code
from treegrowth.rings.ring_facts import subtracted


@pytest.fixture
def learner(reader):  # noqa: F811
    return reader.workspace, reader.visitor


def listed(visitor):
    visitor.open("my-work")
    return table(visitor.set({"desk_view": "Past fits"}).of_kind("dataframe")[0])


def test_the_fits_of_stan_compare_and_the_simulation_check_are_listed(learner):
    _, visitor = learner
    for page in ("stan", "compare", "recovery"):
        visitor.when_fitted(visitor.open(page))
    visitor.when_fitted(visitor.press("skip_expected_misses"))
    labels = listed(visitor).Fit
    assert labels.is_unique and len(labels) == len(MODELS) + 2
    assert "30 trees, 8 visits" in labels.iloc[0]
    assert labels.iloc[-1].startswith(REGRESSION.title) and "SIM-1-001" in labels.iloc[-1]
    assert {label.partition(" (first")[0] for label in labels[1:-1]} == {model.title for model in MODELS.values()}


def test_a_listed_fit_names_its_plot_its_first_year_and_its_dropped_tree(learner):
    workspace, visitor = learner
    rules = Rules(first=10, plots=("1",), dropped=("SIM-1-003",))
    workspace.change(lambda old: old.replace(rules={"practice": rules}, picks={"ring_since": 1900}))
    for page in ("one-rate", "ring-fit"):
        visitor.when_fitted(visitor.open(page))
    rings, lines = listed(visitor).Fit.iloc[[0, -1]]
    scope = workspace.choices().past_fits[-1].spec.selection
    assert "plot 1" in lines and "without SIM-1-003" in lines
    assert f"plot {scope.plot}" in rings and f"from {scope.since}" in rings


def test_a_lab_fit_that_ends_while_the_learner_is_elsewhere_reaches_compare(learner, key):
    workspace, visitor = learner
    code = stan_code.source("lab/lines.stan")
    # A seed of its own, so that the fit is never in the cache.
    settings = workspace.choices().settings | {"lab": HASTY.replace(seed=int(visitor.token[:7], 16))}
    workspace.change(
        lambda old: old.replace(drafts={"lines": Draft(code=code)}, picks={"lab_starter": "lines"}, settings=settings)
    )
    visitor.open("lab", f"key={key}")
    assert visitor.press("Fit my program").is_waiting
    (asked,) = workspace.choices().past_fits
    eventually(lambda: "Still running" not in visitor.open("tape").text, 120)
    # The learner never saw it finish.
    assert not workspace.choices().past_fits[0].verdict
    visitor.when_fitted(visitor.open("compare"))
    assert asked.spec.title in visitor.find("not_compared").proto.options


@pytest.mark.parametrize("way", ["replaced upload", "reset"])
def test_the_problem_tree_forgets_an_investigated_fit(learner, way):
    workspace, visitor = learner
    upload(workspace, UPLOADS["giants"])
    stand = workspace.source(REAL).name
    workspace.change(lambda old: old.investigating(old.step_fits(stand).spec("heterogeneous-linear"), stand))
    title = workspace.choices().investigated_fit(stand).label
    assert title in visitor.when_fitted(visitor.open("problem-tree")).text
    if way == "reset":
        shown = visitor.press("Reset to the lesson")
    else:
        upload(workspace, giants([2000, 2005]))
        shown = visitor.open("problem-tree")
    assert title not in shown.text and "Gompertz" in shown.text
    if shown.is_waiting:
        visitor.press("Cancel")


def test_a_diameter_below_zero_is_explained_exactly_where_it_is_drawn(reader, harvard):  # noqa: F811
    cored = harvard.trees.loc[harvard.rings.tree_id.unique()]
    smallest = {tree_id: subtracted(harvard, tree_id).min().min() for tree_id in cored.index}
    for pick, is_negative in ((min, True), (max, False)):
        tree_id = pick(smallest, key=smallest.get)
        picks = {"ring_plot": cored["plot"][tree_id]}
        reader.choose(stand=None, focus=tree_id, picks=picks)
        shown = reader.visitor.open("by-hand")
        lines = json.loads(shown.of_kind("plotly_chart")[0].spec)["data"]
        assert (min(np.nanmin(numbers(line["y"])) for line in lines) < 0) == is_negative
        assert bool(re.search(r"[-−]\d+\.\d cm", shown.text)) == is_negative
