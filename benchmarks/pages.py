"""Every page, control and command, on the lesson's trees, the whole stand, and a stand ten times that size."""

import math
import statistics
from contextlib import closing
from typing import Any

from benchmarks import commands
from benchmarks.browser import chromium
from benchmarks.harness import default_stand, prepare, serving, simulated_census
from benchmarks.relay import Relay
from benchmarks.tour import Timing, Tour
from benchmarks.visitor import Visitor
from treegrowth import places
from treegrowth.classroom.choices import Choices, OwnStand
from treegrowth.classroom.store import LearnerStore
from treegrowth.data.cleaning import Rules
from treegrowth.data.own import OWN, Named, OwnTable
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.tables import read_table
from treegrowth.lesson import outline
from treegrowth.models import MODELS

WITHOUT_FITS = ["start", "forest", "which-trees", "curves", "tape", "bayes", "sampler"]
# A Gompertz model of the whole stand takes many minutes, and its pages are made of the same parts as these.
ON_THE_STAND = [*WITHOUT_FITS, "one-rate", "own-rates", "compare", "whole-stand"]
DRAWN_GOAL_SECONDS = 1.5
COMPARED = ("homogeneous-linear", "heterogeneous-linear", "hierarchical")


def _whole_stand() -> Choices:
    left_out = [model.title for name, model in MODELS.items() if name not in COMPARED]
    return Choices(rules={default_stand().source.name: Rules(first=None)}, picks={"not_compared": left_out})


def _tenfold() -> tuple[Choices, dict[str, bytes]]:
    table = simulated_census(10 * len(default_stand().tree_ids), visits=6)
    file = File("tenfold.csv", table.to_csv(index=False).encode())
    reading = OwnTable(file=Named.of(file), layout=propose(read_table(file)))
    own = OwnStand(table=reading, rules=Rules(first=None), prior_values={})
    return Choices(stand=OWN, own_stand=own), {file.digest: file.content}


def summary(timings: list[Timing], unreached: list[str]) -> dict[str, Any]:
    """Of one tour. A control that could not be used counts as an interaction that was never drawn."""
    drawn = [timing.drawn_seconds for timing in timings] + [math.inf for _ in unreached]
    slowest, latest = (max(timings, key=lambda t: getattr(t, f)) for f in ("server_seconds", "drawn_seconds"))
    return {
        "interactions": len(drawn),
        "median_drawn_seconds": statistics.median(drawn),
        "drawn_late": sum(seconds > DRAWN_GOAL_SECONDS for seconds in drawn),
        "unreached": unreached,
        "median_seconds": statistics.median(timing.server_seconds for timing in timings),
        "most_bytes": max(timing.bytes for timing in timings),
        "slowest_answer": vars(slowest),
        "slowest_drawing": vars(latest),
    }


def run() -> dict[str, Any]:
    prepare()
    figures: dict[str, Any] = {}
    with closing(LearnerStore(places.records() / "learners.sqlite")) as store, chromium() as browser:
        figures["commands"] = commands.time_all(browser)
        print("# commands:", figures["commands"], flush=True)
        # On a server of their own, so that the one that is timed has seen nothing yet.
        with serving() as server, Visitor(server.url) as visitor:
            store.begin(visitor.token, _whole_stand())
            visitor.whole_page(visitor.open("compare"))
        tours = {
            "lesson": (list(outline.PAGES), Choices(), {}),
            "stand": (ON_THE_STAND, _whole_stand(), {}),
            "tenfold": ([*WITHOUT_FITS, "your-data"], *_tenfold()),
        }
        with serving(environment={"TREEGROWTH_FIT_AHEAD": "1"}) as server, Relay(server.port) as relay:
            for name, (slugs, choices, files) in tours.items():
                print(f"# {name}: page, action, seconds to answer, bytes, seconds until drawn")
                tour = Tour(browser, relay, store, choices, files)
                tour.visit(slugs)
                figures[name] = summary(tour.timings, tour.unreached)
                if name == "lesson":
                    figures["redraws_a_second"] = {slug: tour.redraws_a_second(slug) for slug in ("curves", "tape")}
                tour.context.close()
    # The headline is what a learner waits for: the page drawn, and not only the server's answer.
    headline = {f"worst_{name}_seconds": figures[name]["slowest_drawing"]["drawn_seconds"] for name in tours}
    return headline | {"unreached": sum(len(figures[name]["unreached"]) for name in tours)} | figures
