"""Both routes as a learner meets them, timed by words and actions.

`python -m benchmarks.route FOLDER short|whole [STEP …]` also saves each page's words and screenshots, for a reading.
"""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect

from benchmarks.browser import chromium
from benchmarks.harness import prepare, serving
from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.lesson import outline

WORDS_A_MINUTE = 150
MINUTES = {"questions": 0.4, "plots": 0.25, "controls": 0.15}
"""Beyond reading their words."""
_PARTS = {
    "questions": "[class*=st-key-answer_]",
    "plots": "[data-testid=stPlotlyChart], [data-testid=stImage]",
    "controls": "input[type=range], [class*=st-key-go_on_], [data-testid=stButton]:not([class*=st-key-skip_] *)",
}
_UNREAD = ".js-plotly-plot .main-svg, [data-testid=stPopover], [data-testid=stIconMaterial], .katex-mathml"
_WORDS = f"""(main) => {{
  const unread = [...main.querySelectorAll('{_UNREAD}, [role=img][translate=no]')];
  unread.forEach((each) => (each.style.display = "none"));
  const words = main.innerText;
  unread.forEach((each) => (each.style.display = ""));
  return words;
}}"""
SCREEN = 1500


def settle(page: Page) -> None:
    """Wait for the page, its fits and its plots."""
    page.wait_for_timeout(400)
    idle = page.locator("[data-test-script-state=notRunning]:has(h1):not(:has([class*=st-key-cancel_]))")
    expect(idle).to_be_attached(timeout=600_000)
    expect(page.locator("[data-testid=stSkeleton], [data-stale=true]")).to_have_count(0, timeout=120_000)


def walk(page: Page, step: outline.Step, folder: Path | None = None) -> dict[str, float]:
    """Go to the end of a step, taking the first option of every choice, and count what is on the way."""
    page.goto(f"/{step.path}")
    main, stages = page.get_by_test_id("stMainBlockContainer"), []
    while True:
        settle(page)
        stages.append(main.evaluate(_WORDS))
        unanswered = main.locator("[class*=st-key-answer_]:not(:has([aria-checked=true])) [role=radio]")
        onward = unanswered.or_(main.locator(":is([class*=st-key-skip_], [class*=st-key-go_on_]) button"))
        if not onward.count():
            break
        onward.first.click()
    counts: dict[str, float] = {
        name: main.locator(part).locator("visible=true").count() for name, part in _PARTS.items()
    }
    counts["words"] = len(stages[-1].split())
    counts["minutes"] = round(counts["words"] / WORDS_A_MINUTE + sum(MINUTES[n] * counts[n] for n in MINUTES), 1)
    if folder:
        _save(page, stages, folder / f"{step.number:02d}-{step.slug}")
    return counts


def _save(page: Page, stages: list[str], stem: Path) -> None:
    """The words, with each line marked by the number of the learner's actions after which it first appears."""
    lines = [line for line in stages[-1].splitlines() if line.strip()]
    first = [next(n for n, stage in enumerate(stages) if line in stage) for line in lines]
    stem.with_suffix(".txt").write_text(
        "".join(f"[{n}] {line}\n" for n, line in zip(first, lines, strict=True)), "utf-8"
    )
    height = page.get_by_test_id("stMainBlockContainer").evaluate("main => main.scrollHeight")
    page.mouse.move(0, 0)
    for number, top in enumerate(range(0, height - 250, SCREEN - 100), 1):
        page.get_by_test_id("stMain").evaluate(f"main => main.scrollTo(0, {top})")
        page.wait_for_timeout(150)
        page.screenshot(path=f"{stem}-{number}.png", clip={"x": 256, "y": 0, "width": 1104, "height": SCREEN})


def walk_route(short: bool, folder: Path | None = None, only: Collection[str] = ()) -> dict[str, dict[str, float]]:
    """By step. It uses the fits that TREEGROWTH_HOME has, and makes any others."""
    steps = [
        step for step in outline.STEPS if (step.short_route_minutes or not short) and (not only or step.slug in only)
    ]
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1360, "height": SCREEN}, base_url=server.url)
        page.set_default_timeout(120_000)
        page.goto(f"/glossary?settings={transfer.to_link(Choices(short_route=short))}")
        settle(page)
        return {step.slug: walk(page, step, folder) for step in steps}


def run() -> dict[str, Any]:
    """The minutes of each step, on each route."""
    prepare()
    short = walk_route(True)
    parts = {"short": outline.SHORT_ROUTE, "rings": outline.RING_ROUTE}
    routes = {name: {step.slug: short[step.slug] for step in steps} for name, steps in parts.items()}
    routes["whole"] = walk_route(False)
    return {
        f"{name}_minutes": round(sum(each["minutes"] for each in steps.values())) for name, steps in routes.items()
    } | routes


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for slug, counts in walk_route(sys.argv[2] == "short", Path(sys.argv[1]), sys.argv[3:]).items():
        print(slug, counts)
