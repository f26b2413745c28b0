"""How long the server takes to answer for every page and tab, once their fits are done."""

import statistics
from typing import Any

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from treegrowth.classroom import outline


def run() -> dict[str, Any]:
    seconds = {}
    with serving() as server, Visitor(server.url) as visitor:
        for step in outline.STEPS:
            page = step.slug * (step.number > 1)
            for tabs, _ in visitor.every_view(page):
                name = ": ".join([step.slug, *tabs.values()])
                seconds[name] = round(statistics.median(visitor.open(page, **tabs).seconds for _ in range(3)), 3)
                print(name, seconds[name], flush=True)
    slowest = sorted(seconds, key=seconds.__getitem__)[-5:]
    return {
        "views": len(seconds),
        "median_seconds": statistics.median(seconds.values()),
        "slowest": {name: seconds[name] for name in reversed(slowest)},
    }
