"""What a learner reads holds no slip, whatever they choose on a page and whatever they upload."""

import json
import random
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.visitor import Visitor
from tests.helpers import HASTY, thorough
from tests.reading import slips, slips_in
from tests.test_own_data import upload
from treegrowth.classroom.choices import Draft
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import Workspace
from treegrowth.data.reading.files import File
from treegrowth.data.stand import REAL
from treegrowth.lab.starters import STARTERS
from treegrowth.lesson import outline
from treegrowth.posterior import stan_code
from treegrowth.registry import ALL_MODELS

LONGEST_LIST, COMBINATIONS = 20, 2
LEAVES_THE_PAGE = ("data_", "route_", "short_route", "Investigate", "Reset", "Use these priors")
MANY_FITS = ("rain", "noise", "compare", "recovery", "whole-stand", "ring-fit")
"""Steps on which nearly every option starts a fit."""
CURVE_STEPS = [step for step in outline.STEPS if step.data == REAL]


def name_of(widget):
    return widget.proto.label if widget.key == "None" else widget.key


def values_of(widget):
    """What to set a control to. The last is where it stands now, so that the next control finds the page as it was."""
    proto, kind = widget.proto, widget.kind
    if getattr(proto, "disabled", False) or getattr(proto, "form_id", "") or widget.is_folded:
        return []
    options = [getattr(option, "content", option) for option in getattr(proto, "options", [])]
    some = options if len(options) <= LONGEST_LIST else [options[0], options[-1]]
    if kind == "button":
        return [None]
    if kind == "checkbox":
        return [not (now := proto.value if proto.set_value else proto.default), now]
    if kind == "slider" and options:
        return [options[0], options[-1], proto.raw_value[0] if proto.set_value else options[int(proto.default[0])]]
    if kind == "slider":
        return [proto.min, proto.max, (proto.value if proto.set_value else proto.default)[0]]
    if kind == "bidi_component" and "low" in (slider := json.loads(proto.json)):
        return [slider["low"], slider["high"], slider["value"]]
    if kind == "multiselect":
        return [*([option] for option in some), []]
    if kind in ("selectbox", "button_group", "radio"):
        return some[::-1]
    if kind == "pagination":
        return [proto.num_pages, 1]
    return [0.0, 1.0] if widget.key.startswith("answer_") and kind == "number_input" else []


class Reader:
    """A learner with short sampler settings, who notes every slip that they are shown."""

    def __init__(self, visitor, workspace):
        self.visitor, self.workspace, self.found = visitor, workspace, {}

    def choose(self, **changes):
        self.workspace.store.change(self.visitor.token, lambda old: old.replace(**changes))

    def read(self, answer, after=""):
        failures = [alert.title for alert in answer.of_kind("alert") if alert.title.startswith("The fit failed")]
        for slip in slips(answer) + failures:
            self.found.setdefault(slip, f"{self.visitor.page} {after}")
        return answer.text

    def view(self, step, query=""):
        """Every word of a step, folded or not."""
        return "\n".join(self.read(answer, view) for view, answer in self.visitor.every_view(step.path, query))

    def controls(self):
        return {
            name_of(widget): values
            for widget in self.visitor.widgets
            if (values := values_of(widget))
            and not any(name.startswith(LEAVES_THE_PAGE) for name in (widget.key, getattr(widget.proto, "label", "")))
        }

    def use(self, values):
        self.read(self.visitor.whole_page(self.visitor.set(values, whole=len(values) > 1)), values)

    def try_each_option(self):
        tried = set()
        # A choice can bring further controls onto the page.
        while fresh := [(name, values) for name, values in self.controls().items() if name not in tried]:
            name, values = fresh[0]
            tried.add(name)
            for value in values:
                if name in self.controls():
                    self.use({name: value})

    def try_combinations(self, seed):
        rng = random.Random(seed)
        for _ in range(COMBINATIONS):
            if values := {name: rng.choice(each) for name, each in self.controls().items() if each != [None]}:
                self.use(values)


@pytest.fixture
def reader(home, server, fitter):
    with closing(LearnerStore(home / "learners.sqlite")) as store, Visitor(server.url) as visitor:
        preparation = SimpleNamespace(present=set(), best=lambda real: "practice")
        reader = Reader(visitor, Workspace(visitor.token, store, fitter, preparation))
        reader.choose(stand="practice", settings=dict.fromkeys([*ALL_MODELS, "lab"], HASTY))
        yield reader


def assert_no_slips(reader):
    assert not reader.found, "\n".join(f"{slip} (on {where[:120]})" for slip, where in reader.found.items())


@pytest.mark.parametrize(
    "words",
    ["σ is nan cm", "up to inf", "by -0.0 cm", "by −0.00.", "-0% of", "**1 trees**", "of 3 tree.", "{right:z.2f}",
     r"delta\_d is", "own-3fa2", "Plot None", "the gompertz-timescale model"],
)  # fmt: skip
def test_a_slip_is_noticed(words):
    assert len(slips_in(words)) == 1


def test_sound_words_are_no_slip():
    assert not slips_in(
        "None of the 21 trees fell by -0.05 cm in 0.1 years. Use `adapt_delta` for $d_{max}$, SIM-1-001."
    )


@pytest.mark.parametrize(
    "step", [thorough(step) if step.slug in MANY_FITS else step for step in outline.STEPS], ids=lambda step: step.slug
)
def test_each_option_of_each_control_and_some_combinations(reader, step):
    reader.view(step)
    reader.try_each_option()
    reader.try_combinations(step.number)
    assert_no_slips(reader)


def test_the_short_route(reader):
    reader.choose(short_route=True)
    for step in outline.SHORT_ROUTE:
        reader.view(step)
    assert_no_slips(reader)


def test_present_mode_reaches_the_end_of_every_step_by_reveal_alone(reader, key):
    reader.choose(presenting=True)
    visitor = reader.visitor
    visitor.open("glossary", f"key={key}")
    for step in outline.STEPS[1:]:
        answer, revealed = visitor.whole_page(visitor.open(step.path)), set()
        while hidden := {w.key for w in visitor.widgets if w.key.startswith(("reveal_", "poll_"))} - revealed:
            revealed |= hidden
            reader.read(answer)
            answer = visitor.whole_page(visitor.set(dict.fromkeys(hidden, True), whole=True))
        reader.read(answer)
        assert "What you have learned" in answer.labels, step.slug
        assert not reader.workspace.choices().skipped
    assert_no_slips(reader)


def census(diameters, rates, years):
    """With no column for species, plot, vigor or notes."""
    rng = np.random.default_rng(0)
    rows = [
        f"T{tree},{year},{diameter + rate * (year - years[0]) + rng.normal(0, 0.1):.1f}"
        for tree, (diameter, rate) in enumerate(zip(diameters, rates, strict=True))
        for year in years
    ]
    return File("census.csv", "\n".join(["tree,year,dbh_cm", *rows]).encode())


UPLOADS = {
    "one tree, measured twice a year apart": census([30], [0], [2000, 2001]),
    "one tree": census([30], [0.3], [2000, 2005, 2010, 2015, 2020]),
    "giants": census(range(300, 420, 10), np.linspace(0, 5, 12), [2000, 2005, 2010]),
}


@pytest.mark.parametrize("name", UPLOADS)
def test_an_awkward_upload(reader, name):
    upload(reader.workspace, UPLOADS[name])
    for step in CURVE_STEPS:
        # The simulation check makes its own trees.
        if step.slug != "recovery":
            reader.view(step)
        # The controls of these steps start no fits, and leave the choice of trees alone.
        if step.slug in ("forest", "curves", "tape", "bayes", "sampler"):
            reader.try_combinations(step.number)
    assert_no_slips(reader)


@pytest.mark.parametrize("starter", ["lines", "logistic"])
def test_a_lab_program_is_investigated_and_compared(reader, key, starter):
    code = stan_code.source(STARTERS[starter].solution)
    spec = reader.workspace.choices().step_fits("practice").spec(starter, code=code)
    reader.choose(drafts={starter: Draft(code=code, fitted=code)})
    reader.workspace.change(lambda old: old.investigating(spec, "practice"))
    words = reader.view(outline.step("problem-tree"), f"key={key}")
    assert spec.model_title in words and "Gompertz curve" not in words and "sudden jump" not in words
    reader.view(outline.step("compare"))
    assert spec.title in reader.visitor.find("not_compared").proto.options
    reader.use({"sensitivity_model": spec.title})
    assert_no_slips(reader)
