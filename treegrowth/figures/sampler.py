"""How the sampler behaved."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.figures import style
from treegrowth.figures.grid import Marks
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import AnyFit
from treegrowth.memo import memo
from treegrowth.posterior.target import Posterior, Target

TRACE_POINTS = 1024


def traces(chains: dict[int, Floats], title: str, draws: int, steps: dict[int, int], height: int = 220) -> Plot:
    """`steps` says by how much each chain was thinned."""
    lines = [
        style.line(
            None,
            values,
            style.faded(style.CHAINS[chain % 4], 0.8),
            f"Chain {chain + 1}",
            1,
            x0=1,
            dx=steps[chain],
        )
        for chain, values in sorted(chains.items())
    ]
    return style.figure(lines, style.axis("Draw", range=[0, draws]), title, height, showlegend=True)


@memo
def column_traces(posterior: Posterior[Target], column: int, height: int = 220, only: int | None = None) -> Plot:
    """The trace of one parameter in every chain of a finished fit, or in `only` one."""
    chains, draws, _ = posterior.draws.shape
    step = -(-draws // TRACE_POINTS)
    parameter = posterior.target.columns[column].parameter
    thinned = {chain: posterior.draws[chain, ::step, column] for chain in range(chains) if only in (None, chain)}
    return traces(thinned, parameter.short_title, draws, dict.fromkeys(thinned, step), height)


@memo
def ess_by_tree(fit: AnyFit, marks: Marks, height: int = 260) -> Plot:
    """A bar for each tree: the smallest effective sample size among its parameters."""
    trees, ess = fit.target.trees, fit.diagnosis.evidence.ess
    troubled = np.isin(trees.ids, marks.problems)
    bars = {
        "type": "bar",
        "x": list(trees.numbers),
        "y": ess,
        "customdata": list(trees.ids),
        "text": np.where(troubled, "⚠", "").tolist(),
        "textposition": "outside",
        "marker": {"color": np.where(troubled, style.TROUBLE, style.MODEL).tolist(), "line": {"width": 0}},
        "hovertemplate": "Tree %{x}: %{y:,.0f}<extra></extra>",
    }
    x = style.tree_axis(len(trees))
    enough = style.rule("y", fit.diagnosis.enough_ess, colour=style.TROUBLE)
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    return style.figure([bars], x, "Lowest ESS", height, shapes=[enough], margin=margin)
