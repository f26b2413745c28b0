"""Small multiples: one panel a tree."""

from dataclasses import dataclass
from typing import Any

from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace

TREES_PER_PAGE = 18
LEAST_WIDTHS = {3: 320, 4: 620, 6: 900}
"""For each number of columns, the pixels that a grid of trees needs across."""
TITLE_HEIGHT, LEFT_MARGIN, LETTER_WIDTH = 30, 54, 6.8


@dataclass(frozen=True)
class Panel:
    """What is drawn for one tree, or for one species or fit, in a grid."""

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
    panels: list[Panel], y_title: str, years: tuple[float, float], marks: Marks, panel_height: int | None = None
) -> Plot:
    """Every point carries its tree's id, so that a click anywhere in a panel can name the tree."""
    columns = marks.columns
    # Three trees abreast is a phone, where the whole grid should fit on one screen.
    compact = columns <= 3 and panel_height is None
    panel_height = panel_height or (72 if compact else 112)
    gap = 0.3 if compact else 0.22
    rows = -(-len(panels) // columns)
    height = rows * (panel_height + TITLE_HEIGHT)
    traces, notes, shapes, in_legend = [], [], [], set()
    axes: dict[str, Any] = {}
    for position, panel in enumerate(panels):
        row, column = divmod(position, columns)
        n = str(position + 1) if position else ""
        left = column / (columns - gap)
        right = left + (1 - gap) / (columns - gap)
        bottom = 1 - (row + 1) / rows
        top = bottom + panel_height / height
        small: dict[str, Any] = {"tickfont": {"size": 10}, "nticks": 4, "automargin": False}
        axes[f"xaxis{n}"] = style.axis(
            domain=[left, min(right, 1)],
            anchor=f"y{n}",
            range=years,
            tickangle=0,
            showticklabels=position + columns >= len(panels),
            **(small | {"nticks": 3} if compact else small),
        )
        axes[f"yaxis{n}"] = style.axis(domain=[bottom, top], anchor=f"x{n}", range=panel.y_range, **small)
        label = {"Panel": panel.title} if panel.title else {"Panel": _full_title(panel), "Tree id": panel.tree_id}
        for trace in panel.traces:
            shown = trace["showlegend"] and trace["name"] not in in_legend
            in_legend.add(trace["name"])
            placed = {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": shown}
            if trace["mode"] == "markers":
                placed["customdata"] = [panel.tree_id] * len(trace["x"])
            traces.append(style.noted(trace | placed, panel=label, x=style.YEAR, y=y_title))
        troubled = panel.tree_id in marks.problems
        title = style.text(panel.title) or _fitted_title(panel, troubled, columns)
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
        margin={"l": LEFT_MARGIN, "r": 12, "t": 34, "b": 46, "pad": 2, "autoexpand": columns < 6},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
        annotations=notes,
        shapes=shapes,
        hoverdistance=200,
        **axes,
    )


def _full_title(panel: Panel) -> str:
    return f"Tree {panel.number}" if panel.number else panel.tree_id


def _fitted_title(panel: Panel, troubled: bool, columns: int) -> str:
    """The tree's number and as much of its id as fits. The ids of a stand differ most at their ends."""
    warning, number = "⚠ " if troubled else "", f"{panel.number} · " if panel.number else ""
    width = (LEAST_WIDTHS.get(columns, min(LEAST_WIDTHS.values())) - LEFT_MARGIN) / columns
    room = max(int(width / LETTER_WIDTH) - len(warning + number), 3)
    tree_id = panel.tree_id if len(panel.tree_id) <= room else "…" + panel.tree_id[1 - room :]
    return warning + (f"<b>{panel.number}</b> · " if panel.number else "") + style.text(tree_id)


def _note(words: str, x: float, y: float, **rest: Any) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": "center"}
    return {"text": words, "showarrow": False, **place, **rest}
