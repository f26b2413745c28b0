"""`tg.plot`: the app's figures, as ordinary Plotly figures."""

from collections.abc import Callable
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from treegrowth.api.files import Source, listed
from treegrowth.api.reading import read
from treegrowth.api.result import FitResult
from treegrowth.data.stand import Stand
from treegrowth.data.trees import Roster
from treegrowth.figures import fits, forest, pairs, ring_fits, sampler
from treegrowth.figures.grid import TREES_PER_PAGE, Marks
from treegrowth.figures.plot import Plot
from treegrowth.fitting.spec import one_of
from treegrowth.models.curve_target import CurveTarget
from treegrowth.refusal import Refusal
from treegrowth.rings import ring_results
from treegrowth.rings.ring_target import RingTarget


def plot(what: FitResult | Stand | Source, kind: str | None = None, tree: Any = None) -> Figure:
    """Draw a fit, or the readings of a table of diameters.

    The kinds, with the default first:

        growth curves              "fit", "residuals"
        ring and census models     "biomass", "years", "increments", "diameters"
        every fit                  "trace", "ess", "pairs"

    `tree` is a tree's id or its number. "fit" and "residuals" also take a list, and otherwise show 18 trees, with
    any problem trees among them. The others show the tree that the sampler likes least.
    """
    if isinstance(what, FitResult):
        kinds = _plots_of(what, [_position(what.fit.target.trees, each) for each in listed(tree)])
        return one_of("plot", kind or next(iter(kinds)), kinds)().to_figure()
    stand = what if isinstance(what, Stand) else read(what, quiet=True)
    if not isinstance(stand, Stand) or kind:
        raise Refusal("Without a fit, only the readings of a table of diameters can be drawn.")
    if tree is None:
        return forest.diameters_over_time(stand, len(stand.tree_ids)).to_figure()
    if str(tree) not in stand.tree_ids:
        raise Refusal(f"{stand.source.title} has no tree with the id {tree!r}.")
    return forest.one_record(stand, str(tree), None).to_figure()


def _position(trees: Roster, tree: str | int) -> int:
    known = trees.ids if isinstance(tree, str) else trees.numbers
    if tree not in known:
        raise Refusal(f"This fit has no tree {tree!r}: `fit.trees` lists the ids (text) and the numbers.")
    return known.index(tree)


def _plots_of(result: FitResult, chosen: list[int]) -> dict[str, Callable[[], Plot]]:
    fit, marks = result.fit, Marks(problems=tuple(result.problem_trees))
    posterior, target, trees = fit.posterior, fit.target, fit.target.trees
    one = chosen[0] if chosen else fit.diagnosis.worst
    kinds: dict[str, Callable[[], Plot]] = {}
    if isinstance(target, CurveTarget):
        worst_first = dict.fromkeys([*(suspect.tree for suspect in fit.diagnosis.suspects), *range(len(trees))])
        shown = chosen or sorted(list(worst_first)[:TREES_PER_PAGE])
        grid = Marks(columns=min(len(shown), marks.columns), problems=marks.problems)
        kinds["fit"] = lambda: (
            fits.ribbon_grid(posterior, shown, grid, None) if len(shown) > 1 else fits.one_tree(posterior, one, None)
        )
        kinds["residuals"] = lambda: fits.residual_grid(posterior, shown, grid)
    if isinstance(target, RingTarget):

        def life() -> ring_results.Life:
            if found := ring_results.life(trees, fit.results, trees.ids[one]):
                return found
            raise Refusal(f"{trees.label(one)} was not alive in the years of this fit.")

        if fit.results.is_weighed:
            title = "Biomass above ground (Mg/ha)"
            kinds["biomass"] = lambda: ring_fits.stands_overlaid({fit.spec.model: fit}, "biomass", title)
        kinds["years"] = lambda: ring_fits.chronologies(fit, list(trees.species_codes), 2)
        kinds["increments"] = lambda: ring_fits.increments(target, trees.ids[one], life())
        kinds["diameters"] = lambda: ring_fits.diameters(target, trees.ids[one], life(), None)
    columns = target.tree_columns[:, one] if chosen else np.arange(len(target.columns))
    kinds["trace"] = lambda: sampler.column_traces(posterior, int(columns[fit.estimates.ess_bulk[columns].argmin()]))
    kinds["ess"] = lambda: sampler.ess_by_tree(fit, marks)
    if len(target.tree_columns) > 1:
        kinds["pairs"] = lambda: pairs.pairs(posterior, one)
    return kinds
