"""The numbers behind a figure, as a tidy table."""

import html
import re
from typing import Any

import numpy as np
import pandas as pd

from treegrowth.figures.plot import NOTES, Plot
from treegrowth.figures.style import Trace

_LEADING = ("Panel", "Tree id", "Series", "Curve", "Draw number")


def table(figure: Plot) -> pd.DataFrame:
    """A row for each point that is drawn. The columns are named after the axes, and an interval has two of its own."""
    traces, layout = figure.parts()
    rows = pd.concat([pd.DataFrame({"Series": []}), *(_rows(trace, layout) for trace in traces)], ignore_index=True)
    leading = [name for name in _LEADING if name in rows]
    rows = rows[leading + [name for name in rows if name not in leading]]
    return rows.astype({name: "Int64" for name in ("Curve", "Draw number") if name in rows})


def _rows(trace: Trace, layout: dict[str, Any]) -> pd.DataFrame:
    notes = trace.get(NOTES, {})
    y = np.asarray(trace["y"])
    x = np.asarray(trace["x"]) if trace.get("x") is not None else trace["x0"] + trace["dx"] * np.arange(len(y))
    columns: dict[str, Any] = {}
    for letter, values in (("x", x), ("y", y)):
        axis = layout[f"{letter}axis{trace.get(f'{letter}axis', letter)[1:]}"]
        title = _plain(notes.get(letter) or axis["title"]["text"] or ("Label" if "ticktext" in axis else letter))
        low, high = f"{title}, lower end", f"{title}, upper end"
        if notes.get("band"):
            # A band is drawn as an outline: out along its lower edge, and back along its upper one.
            out, back = np.split(values, 2)
            columns |= {title: out} if letter == "x" else {low: out, high: back[::-1]}
        elif bars := trace.get(f"error_{letter}"):
            columns |= {title: values, low: values - bars["arrayminus"], high: values + bars["array"]}
        else:
            columns[title] = _labelled(values, axis)
    rows = pd.DataFrame(columns)
    if (carried := trace.get("customdata")) is not None and len(carried):
        is_tree = isinstance(carried[0], str)
        rows["Tree id" if is_tree else "Draw number"] = carried if is_tree else np.add(carried, 1)
    if notes.get("curves"):
        rows["Curve"] = np.arange(len(rows)) // (len(rows) // notes["curves"]) + 1
    unnamed = "Bars" if trace["type"] == "bar" else "Interval" if notes.get("band") else _kind(trace)
    rows = rows.assign(Series=_plain(notes.get("series") or trace.get("name") or unnamed), **notes.get("panel", {}))
    return rows.dropna(subset=list(columns), how="all")


def _kind(trace: Trace) -> str:
    return "Line" if trace["mode"] == "lines" else "Points"


def _labelled(values: np.ndarray, axis: dict[str, Any]) -> Any:
    """An axis of categories is drawn at 0, 1, 2 and so on, sometimes with jitter."""
    labels = axis.get("ticktext")
    if labels and list(axis["tickvals"]) == list(range(len(labels))):
        return [_plain(labels[round(value)]) for value in values]
    return values


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", " ")))
