"""Each command, from its start to its result, as a user waits for it."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.harness import default_site, default_stand, serving, simulated_census
from treegrowth import places


def _seconds(*words: object) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "treegrowth", *map(str, words)], check=True, capture_output=True)
        return time.perf_counter() - started

    return round(statistics.median(once() for _ in range(3)), 2)


def _until_drawn(browser: Browser, page: str, **environment: str) -> float:
    """From starting the server to a plot of the page, in a browser with nothing cached."""
    tab, started = browser.new_page(), time.perf_counter()
    with serving(environment={"TREEGROWTH_FIT_AHEAD": "1", **environment}) as server:
        tab.goto(f"{server.url}/{page}")
        tab.locator(".st-key-all_records, .st-key-regression_lines").locator(".js-plotly-plot").wait_for(
            timeout=600_000
        )
        seconds = time.perf_counter() - started
        tab.close()
    return round(seconds, 1)


def _first_fit(browser: Browser, folder: Path) -> float:
    """With no toolchain, and nothing fitted."""
    return _until_drawn(browser, "stan", TREEGROWTH_HOME=str(folder), TREEGROWTH_TOOLS=str(folder))


def time_all(browser: Browser) -> dict[str, float]:
    stand, site = default_stand().source.name, default_site()
    with tempfile.TemporaryDirectory() as scratch:
        folder, table = Path(scratch), simulated_census(20_000, visits=5)
        table.to_csv(folder / "large.csv", index=False)
        table.to_excel(folder / "large.xlsx", index=False)
        return {
            "help": _seconds("--help"),
            "inspect_small": _seconds("inspect", places.WORKSHOP_DATA / "practice" / "visits.csv"),
            "inspect_100000_rows_csv": _seconds("inspect", folder / "large.csv"),
            "inspect_100000_rows_xlsx": _seconds("inspect", folder / "large.xlsx"),
            "fresh_timescale_fit": _seconds("fit", "gompertz-timescale", "--data", stand, "--first", 22, "--no-cache"),
            "fresh_gompertz_fit": _seconds("fit", "gompertz", "--data", stand, "--first", 22, "--no-cache"),
            "cached_fit": _seconds("fit", "gompertz", "--data", stand, "--first", 22),
            "cached_stand_fit": _seconds("fit", "hierarchical", "--data", stand),
            "cached_ring_fit": _seconds("fit", "rings-census", "--data", site.source.name, "--plot", site.plots[0]),
            "prepare_again": _seconds("prepare"),
            "first_page": _until_drawn(browser, ""),
            "first_fit_of_a_first_start": _first_fit(browser, folder),
        }
