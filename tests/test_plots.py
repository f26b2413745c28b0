"""What a Plot takes for granted about Plotly, and the tables that figures are saved as."""

import io
import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io
import plotly.tools
import pytest

from treegrowth.data.export import safe_csv
from treegrowth.figures import comparison, forest, numbers, room, sampler, style, tape
from treegrowth.figures.grid import Marks, Panel, tree_grid

YEARS = np.array([2000.0, 2010.0])


def ribbon():
    traces = [
        style.band(YEARS, np.array([1.0, 2.0]), np.array([3.0, 5.0]), style.MODEL, "90%"),
        style.intervals([2005], np.array([1.5]), np.array([2.1]), np.array([4.0]), style.MODEL, "Guess"),
    ]
    return style.figure(traces, style.YEAR, style.DIAMETER)


def records(figure):
    return [row.dropna().to_dict() for _, row in numbers.table(figure).iterrows()]


def test_plotly_serialises_a_plot_from_its_description_alone():
    # The two calls that Streamlit makes, on a figure whose constructor has never run.
    checked = plotly.tools.return_figure_from_figure_or_data(ribbon(), validate_figure=True)
    sent = json.loads(plotly.io.to_json(checked, validate=False))
    plotlys_own = go.Figure(go.Scatter(y=np.array([1, 2, 5, 3], "f4"))).to_dict()
    assert sent["data"][0]["y"] == plotlys_own["data"][0]["y"]
    assert go.Figure(sent).layout.yaxis.title.text == "Diameter (cm)"


def test_the_ordinary_figure_is_light_has_plain_arrays_and_is_edited_apart():
    plot = ribbon()
    figure = plot.to_figure()
    assert type(figure) is go.Figure and figure.layout.template.layout.plot_bgcolor == "white"
    assert list(figure.data[1].y) == [2.1]
    figure.update_layout(height=99).update_traces(name="Mine").add_hline(2)
    assert plot.to_figure().layout.height == 360 and plot.to_figure().data[0].name == "90%"


def test_every_kind_of_figure_is_valid_plotly_and_has_a_table(practice):
    for plot in (
        forest.record_grid(practice, dict.fromkeys(practice.tree_ids[:5]), Marks(3, practice.tree_ids[0]), None),
        forest.all_records(practice, 5),
        tape.trunk(40, 0.2, 30),
        comparison.bars({"One": 1.0, "Two": 2.0}, "Size"),
        room.bars({"Yes": 3, "No": 1}).enlarged(),
        sampler.traces({0: np.arange(4.0)}, "σ", 8, {0: 2}),
    ):
        assert len(plot.to_figure().data) == len(plot.to_dict()["data"])
        assert len(numbers.table(plot)) >= 2
    assert numbers.table(sampler.traces({}, "σ", 8, {})).empty


def test_bands_and_intervals_are_saved_as_their_two_ends():
    low, high = "Diameter (cm), lower end", "Diameter (cm), upper end"
    assert records(ribbon()) == [
        {"Series": "90%", "Year": 2000, low: 1, high: 3},
        {"Series": "90%", "Year": 2010, low: 2, high: 5},
        {"Series": "Guess", "Year": 2005, low: pytest.approx(1.5), high: pytest.approx(4), "Diameter (cm)": 2.1},
    ]


def test_curves_are_numbered_and_thinned_draws_keep_their_places():
    curves = style.figure([style.lines(YEARS, np.array([[1.0, 2], [3, 4]]), style.MODEL, "Draws")], "Year", "d")
    assert numbers.table(curves)[["Curve", "d"]].values.tolist() == [[1, 1], [1, 2], [2, 3], [2, 4]]
    assert list(numbers.table(sampler.traces({0: np.zeros(3)}, "σ", 30, {0: 10})).Draw) == [1, 11, 21]


def test_categories_are_saved_by_name_as_the_user_wrote_them():
    assert records(room.bars({"<b> & co": 3})) == [{"Series": "Bars", "Learners": 3, "Label": "<b> & co"}]
    (row,) = records(comparison.intervals({"Linear": np.arange(101.0)}, "σ"))
    assert (row["Label"], row["σ, lower end"], row["σ"], row["σ, upper end"]) == ("Linear", 5, 50, 95)


def test_a_grid_shortens_long_ids_and_its_table_has_them_whole():
    tree_id = "=north-slope-plot-12-tag-0457"
    grid = tree_grid([Panel(tree_id, 7, [style.points(YEARS, [8, 9], name="Readings")])], "d", (2000, 2010), Marks(3))
    assert re.fullmatch(r"<b>7</b> · ….{0,4}0457", grid.to_figure().layout.annotations[0].text)
    saved = pd.read_csv(io.StringIO(safe_csv(numbers.table(grid))))
    assert saved.values.tolist()[0] == ["Tree 7", f"'{tree_id}", "Readings", 2000, 8]
