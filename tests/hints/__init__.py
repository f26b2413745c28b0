"""One file of cases for each page, named like the page, and the learner who plays them. See `test_hints.py`.

A file has `CASES`: for each question's key, a function that takes a `Learner` with the page open. It does what the
hint says, from what the page shows, and yields `Tries`. It never imports the code that works out the answer.
"""

import base64
import json
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from treegrowth.lesson.questions import QUESTIONS


@dataclass
class Tries:
    """Answers that must be accepted, and answers that must be rejected. A choice rejects every other option."""

    hinted: list
    mistaken: list = ()


def reasoned(words):
    """For a choice that reasoning alone settles: some words of the option that the hint leads to."""
    return lambda learner: [Tries([learner.option(words)])]


def written(learner):
    """For a reflection, where any words are accepted."""
    return [Tries(["Here is what I think."])]


def numbers(values):
    """An array of a Plotly figure, however it was sent."""
    if isinstance(values, dict):
        return np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"]).astype(float)
    return np.array(values, float)


class Learner:
    """Someone at a page of a real server, who can read only what it shows."""

    def __init__(self, visitor, key, query):
        self.visitor, self.question = visitor, QUESTIONS[key]
        self.page = visitor.whole_page(visitor.open(self.question.page, query))

    def set(self, name, value=None):
        """Set a control by its key or label, or press a button."""
        self.page = self.visitor.whole_page(self.visitor.set({name: value}))

    def open_tab(self, label):
        self.set(next(key for key, each in self.visitor.tabs if each == label), label)

    def every_tree(self):
        """Bring each tree into focus in turn."""
        for label in list(self.visitor.find("focus").proto.options):
            self.set("focus", label)
            yield label

    def read(self, pattern):
        """The numbers that a pattern's groups find in the page's words. `#` stands for a number."""
        words = " ".join(self.page.text.replace("*", "").split())
        found = re.search(pattern.replace("#", r"(-?\d[\d,]*(?:\.\d+)?)"), words)
        assert found, f"The page no longer says {pattern!r}."
        return [float(number.replace(",", "")) for number in found.groups()]

    def traces(self, chart):
        """Those of the chart whose key ends like this."""
        (found,) = (each for each in self.page.of_kind("plotly_chart") if each.id.endswith(chart))
        return json.loads(found.spec)["data"]

    def points(self, chart, name):
        """The x and y of a chart's trace."""
        trace = next(each for each in self.traces(chart) if each.get("name", "") == name)
        return numbers(trace["x"]), numbers(trace["y"])

    def by_tree(self, chart):
        """A chart's clickable points: x and y, grouped by tree id."""
        rows = [
            row
            for trace in self.traces(chart)
            if trace.get("customdata")
            for row in zip(trace["customdata"], numbers(trace["x"]), numbers(trace["y"]), strict=True)
        ]
        return pd.DataFrame(rows, columns=["tree", "x", "y"]).sort_values("x", kind="stable").groupby("tree")

    def table(self, position=0):
        """One of the page's tables."""
        return pa.ipc.open_stream(self.page.of_kind("table")[position].arrow_data.data).read_pandas()

    def live_slider(self, key):
        """Its label, range, step and value."""
        return json.loads(self.visitor.find(key).proto.json)

    def option(self, words):
        """The one option of the question, or the one tree, that has these words."""
        options = list(self.question.options or self.visitor.find(f"answer_{self.question.key}").proto.options)
        (found,) = [each for each in options if each == words] or [each for each in options if words in each]
        return found

    def answer(self, given):
        """What the page says to this answer."""
        given = given if isinstance(given, str) else float(given)
        return self.visitor.set({f"answer_{self.question.key}": given}).text
