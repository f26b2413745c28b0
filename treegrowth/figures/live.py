"""A fit while it runs, or while it is replayed."""

import numpy as np

from treegrowth.diagnostics.so_far import RunSoFar, replay
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import AnyFit
from treegrowth.memo import memo
from treegrowth.words import count, listed


def _chains(run: RunSoFar, column: int) -> list[style.Trace]:
    return [
        style.line(
            None,
            each.traces[column],
            style.faded(style.CHAINS[n % 4], 0.8),
            f"Chain {n + 1}",
            1,
            x0=1,
            dx=each.trace_step,
        )
        for n, each in sorted(run.chains.items())
        if column in each.traces
    ]


def run_so_far(run: RunSoFar, column: int, draws: int, at_the_end: RunSoFar | None = None) -> Plot:
    """Above, one parameter's chains and the divergences; below, each tree's ESS. A replay's end fixes the axes."""
    target, end = run.target, at_the_end or run
    values = np.concatenate([trace["y"] for trace in _chains(end, column)])
    room = 0.06 * (np.ptp(values) or 1)
    diverged = np.array([draw + 1 for chain in run.chains.values() for draw in chain.divergent], float)
    crosses = style.points(
        diverged, np.full(len(diverged), values.min() - room), style.TROUBLE, "Divergence", 8, "x", None
    )
    trees = np.flatnonzero(np.isfinite(run.tree_ess))
    lagging = np.isin(trees, [tree for tree, _ in run.suspects])
    bars = {
        "type": "bar",
        "x": [str(target.trees.numbers[tree]) for tree in trees],
        "y": run.tree_ess[trees],
        "marker": {"color": np.where(lagging, style.TROUBLE, style.MODEL).tolist(), "line": {"width": 0}},
        "text": np.where(lagging, "⚠", "").tolist(),
        "textposition": "outside",
        "hovertemplate": "Tree %{x}: %{y:,.0f}<extra></extra>",
        "showlegend": False,
        "xaxis": "x2",
        "yaxis": "y2",
    }
    names = listed([f"tree {target.trees.numbers[tree]}" for tree, _ in run.suspects])
    counts = f"<b>{count(run.divergences, 'divergence')}</b> in {count(run.draws, 'draw')} so far."
    calm = "This run is too short to judge the trees." if run.is_rough else "No tree is falling behind."
    news = f"{counts}<br>" + (f"Falling behind: <b>{names}</b>." if names else calm)
    note = {
        "xref": "paper",
        "yref": "paper",
        "x": 0,
        "y": 0.37,
        "xanchor": "left",
        "yanchor": "bottom",
        "align": "left",
    }
    title = style.text(target.columns[column].parameter.short_title)
    return style.figure(
        [*_chains(run, column), crosses, bars],
        style.axis("Draw", range=[0, draws]),
        style.axis(title, range=[float(values.min() - 2 * room), float(values.max() + room)], domain=[0.63, 1]),
        520,
        xaxis2=style.axis("Tree", anchor="y2", type="category"),
        yaxis2=style.axis("ESS", anchor="x2", domain=[0, 0.35], range=[0, 1.1 * float(end.tree_ess[trees].max())]),
        annotations=[{"text": news, "showarrow": False, "font": {"size": 14}, **note}],
    )


@memo
def replayed(fit: AnyFit) -> Plot:
    """The same figure as an animation of a finished fit. One serves a whole class."""
    moments, draws = replay(fit.posterior, fit.diagnosis.evidence), fit.spec.sampler.draws
    frames = [run_so_far(moment, replayed_column(fit), draws, moments[-1]) for moment in moments]
    return frames[0].animated(frames, [f"{moment.chains[0].draws:,}" for moment in moments])


def replayed_column(fit: AnyFit) -> int:
    """The prime suspect's slowest parameter; or else the last one, which all trees share."""
    suspects = fit.diagnosis.suspects
    return suspects[0].column if suspects else len(fit.target.columns) - 1
