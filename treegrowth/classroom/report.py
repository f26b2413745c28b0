"""A learner's take-home report: one HTML file that needs nothing else."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import jinja2
import plotly.io
import plotly.offline
from markdown_it import MarkdownIt
from markupsafe import Markup

from treegrowth import places
from treegrowth.checks import predictive
from treegrowth.classroom import answering
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.past_fits import PastFit
from treegrowth.course.course import taught
from treegrowth.data import class_data
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.figures import fits, ring_fits, sampler
from treegrowth.figures.grid import TREES_PER_PAGE, Marks
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import AnyFit, Fit
from treegrowth.lesson import outline, questions
from treegrowth.models.curve_target import CurveTarget
from treegrowth.rings.ring_target import RingTarget

REPORT_VERSION = 1
FITS_IN_FULL, MOST_ROWS = 12, 40
# No HTML, links or images: an explanation may have come from an imported file.
_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks", "escape"])


@dataclass(frozen=True)
class _Entry:
    past_fit: PastFit
    fit: AnyFit | None = None
    figures: list[tuple[Markup, str]] = field(default_factory=list)
    shared: list[dict[str, Any]] = field(default_factory=list)


def embedded(figure: Plot) -> Markup:
    """A figure as HTML, for a file that has plotly.js."""
    options = {"include_plotlyjs": False, "full_html": False, "validate": False, "config": {"displayModeBar": False}}
    return Markup(plotly.io.to_html(figure.to_dict("plotly_white"), **options))


def _figures(fit: Fit[Any, Any]) -> list[tuple[Plot, str]]:
    trees = fit.target.trees
    marks = Marks(problems=tuple(trees.ids[suspect.tree] for suspect in fit.diagnosis.suspects))
    ess = sampler.ess_by_tree(fit, marks), f"Each tree's effective sample size. {fit.diagnosis.enough_ess} is enough."
    if isinstance(fit.target, RingTarget):
        stand = ring_fits.stands_overlaid({fit.spec.model: fit}, "biomass", "Biomass above ground (Mg/ha)")
        return (
            [(stand, "The 90% band includes the error of the biomass equations.")] if trees.site.can_be_weighed else []
        ) + [ess]
    if not isinstance(fit.target, CurveTarget):
        slowest = int(fit.estimates.ess_bulk.argmin())
        return [
            (sampler.column_traces(fit.posterior, slowest), f"The slowest parameter, {fit.summary.index[slowest]}.")
        ]
    suspects = [suspect.tree for suspect in fit.diagnosis.suspects]
    shown = sorted(list(dict.fromkeys([*suspects, *range(len(trees))]))[:TREES_PER_PAGE])
    inside = predictive.retrodict(fit.posterior).inside.mean()
    finding = f"{len(shown)} of {len(trees):,} trees. Of all the readings, {inside:.0%} are in the 90% band."
    return [(fits.ribbon_grid(fit.posterior, shown, marks, None), finding), ess]


def _entry(past_fit: PastFit, fit: AnyFit | None) -> _Entry:
    if fit is None:
        return _Entry(past_fit)
    shared = fit.summary.loc[fit.target.shared_columns[:MOST_ROWS]].rename_axis("name").reset_index()
    figures = [(embedded(figure), finding) for figure, finding in _figures(fit)]
    return _Entry(past_fit, fit, figures, shared.to_dict("records"))


def rendered(template: str, has_figures: bool, **values: Any) -> str:
    """One of the templates in `workshop_data`, filled in."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["markdown"] = lambda text: Markup(_MARKDOWN.renderInline(text))
    script = Markup(plotly.offline.get_plotlyjs() if has_figures else "")
    return environment.from_string((places.WORKSHOP_DATA / template).read_text("utf-8")).render(plotly=script, **values)


def report(choices: Choices, fit_of: Callable[[PastFit], AnyFit | None]) -> str:
    """The report as HTML. `fit_of` gives the draws of a past fit, if they are still to be had."""
    in_full = [each for each in choices.past_fits if not each.is_trial][-FITS_IN_FULL:]
    entries = [_entry(each, fit_of(each) if each in in_full else None) for each in choices.past_fits]
    return rendered(
        "report.html",
        any(entry.fit for entry in entries),
        version=REPORT_VERSION,
        today=datetime.date.today(),
        choices=choices,
        steps=outline.STEPS,
        answers=answering.entries(choices),
        open_questions=[
            (step, question)
            for step in taught().steps
            for question in questions.on_page(step.slug)
            if not answering.answer_to(choices, question)
        ],
        entries=entries,
        sources=CATALOGUE | {each.name: each.data.source for each in class_data.of_course.values()},
    )
