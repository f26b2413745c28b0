"""The measurements of a stand, before any fit."""

import numpy as np

from treegrowth.data.trees import Trees
from treegrowth.figures import style
from treegrowth.figures.fits import readings
from treegrowth.figures.grid import Marks, Panel, tree_grid
from treegrowth.figures.plot import Plot


def measurement_grid(trees: Trees, marks: Marks) -> Plot:
    """A panel for each tree. All cover the same number of centimetres, so that slopes can be compared."""
    records = [trees.diameter[trees.readings(tree)] for tree in range(len(trees))]
    reach = 0.6 * float(max(map(np.ptp, records)))
    middles = [float(record.min() + record.max()) / 2 for record in records]
    panels = [
        Panel(trees.ids[tree], trees.numbers[tree], [readings(trees, tree, 6.5)], (middle - reach, middle + reach))
        for tree, middle in enumerate(middles)
    ]
    return tree_grid(panels, style.DIAMETER, (float(trees.year_grid[0]), float(trees.year_grid[-1])), marks)
