"""Small multiples: one panel a tree."""

from dataclasses import dataclass
from typing import Any

from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace

TREES_PER_PAGE = 18
PANEL_HEIGHT, TITLE_HEIGHT, GAP = 112, 30, 0.22


@dataclass(frozen=True)
class Panel:
    tree_id: str
    number: int | None
    traces: list[Trace]
    y_range: tuple[float, float] | None = None
    title: str = ""
    """In place of the tree's number and id."""


@dataclass(frozen=True)
class Marks:
    """How a grid is laid out, and which of its trees are outlined."""

    columns: int = 6
    focus: str | None = None
    problems: tuple[str, ...] = ()


def tree_grid(
    panels: list[Panel], y_title: str, years: tuple[float, float], marks: Marks, panel_height: int = PANEL_HEIGHT
) -> Plot:
    """Every point carries its tree's id, so that a click anywhere in a panel can name the tree."""
    columns = marks.columns
    rows = -(-len(panels) // columns)
    height = rows * (panel_height + TITLE_HEIGHT)
    traces, notes, shapes, in_legend = [], [], [], set()
    axes: dict[str, Any] = {}
    for position, panel in enumerate(panels):
        row, column = divmod(position, columns)
        n = str(position + 1) if position else ""
        left = column / (columns - GAP)
        right = left + (1 - GAP) / (columns - GAP)
        bottom = 1 - (row + 1) / rows
        top = bottom + panel_height / height
        small: dict[str, Any] = {"tickfont": {"size": 10}, "nticks": 4, "automargin": False}
        axes[f"xaxis{n}"] = style.axis(
            domain=[left, min(right, 1)],
            anchor=f"y{n}",
            range=years,
            showticklabels=position + columns >= len(panels),
            **small,
        )
        axes[f"yaxis{n}"] = style.axis(domain=[bottom, top], anchor=f"x{n}", range=panel.y_range, **small)
        for trace in panel.traces:
            shown = trace["showlegend"] and trace["name"] not in in_legend
            in_legend.add(trace["name"])
            placed = {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": shown}
            if trace["mode"] == "markers":
                placed["customdata"] = [panel.tree_id] * len(trace["x"])
            traces.append(trace | placed)
        troubled = panel.tree_id in marks.problems
        title = ("⚠ " if troubled else "") + (f"<b>{panel.number}</b> · " if panel.number else "")
        title = style.text(panel.title) or title + style.text(panel.tree_id)
        font = {"size": 11} | ({"color": style.TROUBLE} if troubled else {})
        notes.append(_note(title, (left + right) / 2, top, yanchor="bottom", font=font))
        if troubled or panel.tree_id == marks.focus:
            edge = {"color": style.TROUBLE, "width": 3} if troubled else {"color": style.FOCUS, "dash": "dash"}
            box = {"x0": left, "x1": right, "y0": bottom, "y1": top, "xref": "paper", "yref": "paper"}
            shapes.append({"type": "rect", "line": edge, **box})
    notes.append(_note(style.YEAR, 0.5, 0, yanchor="top", yshift=-22))
    notes.append(_note(y_title, 0, 0.5, yanchor="middle", xshift=-42, textangle=-90))
    return style.figure(
        traces,
        axes.pop("xaxis"),
        axes.pop("yaxis"),
        height=height + 80,
        margin={"l": 54, "r": 6, "t": 34, "b": 46, "autoexpand": columns < 4},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
        annotations=notes,
        shapes=shapes,
        hoverdistance=200,
        **axes,
    )


def _note(words: str, x: float, y: float, **rest: Any) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": "center"}
    return {"text": words, "showarrow": False, **place, **rest}
