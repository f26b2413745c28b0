"""All of a fit's residuals at once."""

import numpy as np

from treegrowth.arrays import Ints
from treegrowth.checks.predictive import retrodict
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior


@memo
def against_size(posterior: CurvePosterior, worst: Ints) -> Plot:
    """Every residual against its diameter, with the `worst` named, over where the fitted noise puts 90% of them."""
    target, residual = posterior.target, retrodict(posterior).residual
    trees, noise = target.trees, target.noise
    sizes = np.array([0.9 * trees.diameter.min(), 1.05 * trees.diameter.max()])
    edge = noise.standard.ppf(0.95)
    sigma = float(posterior.values()["sigma"].mean())
    low, high = (noise.read(sizes, sigma, np.array(side * edge)) - sizes for side in (-1, 1))
    ids = np.array(trees.ids)[trees.tree]
    others = np.setdiff1d(np.arange(len(residual)), worst)
    labels = [f"tree {trees.numbers[trees.tree[n]]}, {trees.year[n]:.0f}" for n in worst]
    # Neighbours take turns above and below, so that their labels do not collide.
    sides = [("top center", "bottom center")[rank % 2] for rank in trees.diameter[worst].argsort().argsort()]
    traces = [
        style.band(sizes, low, high, style.MODEL, "90% of the noise"),
        style.points(
            trees.diameter[others], residual[others], name="Residuals", size=6, customdata=ids[others].tolist()
        ),
        style.points(trees.diameter[worst], residual[worst], style.TROUBLE, "Furthest from their curves", 11, "diamond")
        | {
            "mode": "markers+text",
            "text": labels,
            "textposition": sides,
            "customdata": ids[worst].tolist(),
            "cliponaxis": False,
        },
    ]
    return style.figure(traces, style.DIAMETER, "Residual (cm)", 380, shapes=[style.rule("y", 0)])
