"""Every page and control, in Chromium: how long the server takes, what it sends, and when the drawing ends."""

import secrets
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

from playwright.sync_api import Browser, Locator
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from benchmarks.browser import follow_link
from benchmarks.relay import Relay
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.lesson import outline
from treegrowth.ui.browser import COOKIE

QUIET_MILLISECONDS, DRAG_STEPS = 350, 60
_WATCH = """
Object.assign(window, { acted: 0, changed: 0, drawn: 0 });
for (const kind of ["click", "keydown"]) addEventListener(kind, () => (acted = performance.now()), true);
new MutationObserver((changes) => {
  changed = performance.now();
  if (changes.some((change) => change.target.closest?.(".js-plotly-plot"))) drawn = changed;
}).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
"""
_AT_REST = f"""() => document.querySelector("[data-test-script-state=notRunning] h1")
  && !document.querySelector("[data-testid=stSkeleton]")
  && performance.now() - Math.max(changed, acted) > {QUIET_MILLISECONDS}"""
_GATE = ":is([class*=st-key-skip_], [class*=st-key-go_on_])"
_CONTROLS = {
    "gate": f"{_GATE} button",
    "option": "[data-testid=stButtonGroup] button:not([aria-checked=true], [aria-pressed=true])",
    "slider": "input[type=range]",
    "toggle": "[data-testid=stCheckbox] label:not(:has(input:disabled))",
    "list": "[data-testid=stSelectbox] input, [data-testid=stMultiSelect] input",
    "pages": "[data-testid=stPagination] button[aria-label*=Next]",
    "button": f"[data-testid=stButton] button:enabled:not({_GATE} *)",
    "expander": "details:not([open]) > summary:not(:has-text('hint'), :has-text('Show the answer'))",
    "tab": "[role=tab]:not([aria-selected=true])",
}
"""In the order of use, so that a tab is left only when everything in it has been used."""
# Many controls share a label, such as that of the buttons which skip a question, so the key is part of the name.
_NAMES = """(all) => all.map((e) => {
  const named = e.closest("[data-testid=stButtonGroup]")?.querySelector("[aria-label]") ?? e;
  const holder = (e.getRootNode().host ?? e).closest("[class*=st-key-]:is(.stElementContainer)");
  const key = holder?.className.match(/st-key-(\\S+)/)[1] ?? "";
  return `${(named.ariaLabel || named.innerText || "").slice(0, 50)} ${key}`.replace(/\\s+/g, " ").trim();
})"""
_CANCEL = "[class*=st-key-cancel_] button"
_LEAVES_THE_PAGE = (
    "Investigate",
    "Reset",
    "Take the",
    "90-minute route",
    "Go to",
    "Remove",
    "Sign out",
    "Fit my program",
    "My report",
    "Save my work",
)


@dataclass(frozen=True)
class Timing:
    page: str
    action: str
    server_seconds: float
    bytes: int
    drawn_seconds: float


class Tour:
    def __init__(
        self, browser: Browser, relay: Relay, store: LearnerStore, choices: Choices, files: dict[str, bytes]
    ) -> None:
        token = secrets.token_hex(16)
        self._start_over = partial(store.begin, token, choices, files)
        self._start_over()
        self.relay, self.timings, self.unreached = relay, list[Timing](), list[str]()
        self.context = browser.new_context(viewport={"width": 1360, "height": 900}, base_url=relay.url)
        self.context.add_cookies([{"name": COOKIE, "value": token, "url": relay.url}])
        self.context.add_init_script(_WATCH)
        self.page = self.context.new_page()
        self.page.set_default_timeout(15_000)
        self.page.goto("/glossary")
        self._rest()

    def _is_fitting(self) -> bool:
        return self.page.locator(_CANCEL).count() > 0

    def _rest(self) -> None:
        self.page.wait_for_function(f"""() => ({_AT_REST})() || document.querySelector("{_CANCEL}")""")

    def _time(self, slug: str, action: str, act: Callable[[], object]) -> bool:
        """False if the action started a fit, which is then called off and not counted."""
        self.relay.answer()
        act()
        self._rest()
        if self._is_fitting():
            while self._is_fitting():
                # A short fit may end first, and take the button with it.
                self.page.evaluate(f"document.querySelector('{_CANCEL}')?.click()")
                self.page.wait_for_timeout(600)
            return False
        if answer := self.relay.answer():
            seconds = self.page.evaluate("((drawn > acted ? drawn : changed) - acted) / 1000")
            self.timings.append(Timing(slug, action, round(answer[0], 3), answer[1], round(seconds, 2)))
            print(*vars(self.timings[-1]).values(), sep="\t", flush=True)
        return True

    def _use(self, kind: str, control: Locator) -> None:
        if kind == "slider":
            control.press("ArrowLeft" if control.input_value() == control.get_attribute("max") else "ArrowRight")
            return
        control.scroll_into_view_if_needed()
        self.page.wait_for_timeout(100)
        control.click()
        if kind == "list":
            options = self.page.get_by_role("option")
            self.page.wait_for_timeout(250)
            if not options.count():
                control.press("ArrowDown")
                self.page.wait_for_timeout(250)
            if options.count():
                options.nth(min(1, options.count() - 1)).click()
            if self.page.get_by_role("listbox").count():
                self.page.evaluate("document.activeElement.blur()")

    def _controls(self, seen: set[str]) -> Iterator[tuple[str, str, Locator]]:
        """One use of each, with one option of each group. The page is looked over again after every use."""
        main = self.page.get_by_test_id("stMain")
        while True:
            fresh = (
                (kind, name, found.nth(position))
                for kind, selector in _CONTROLS.items()
                for found in [main.locator(f":is({selector}):not([inert] *, details:not([open]) > div *):visible")]
                for position, name in enumerate(found.evaluate_all(_NAMES))
                if f"{kind} {name}" not in seen and not any(word in name for word in _LEAVES_THE_PAGE)
            )
            if not (control := next(fresh, None)):
                return
            seen.add(f"{control[0]} {control[1]}")
            yield control

    def _reopen(self, slug: str, unfolded: Collection[str] = ()) -> None:
        """With the tour's first choices, past the gates, and with the named expanders and tabs open again."""
        self._start_over()
        self.page.goto(f"/{outline.PAGES[slug].path}")
        self._rest()
        for kind, name, control in self._controls(set()):
            if f"{kind} {name}" in unfolded:
                self._use(kind, control)
                self._rest()

    def visit(self, slugs: list[str]) -> None:
        for action in ("first view", "return visit"):
            for slug in slugs:
                if not self._time(slug, action, partial(follow_link, self.page, slug)):
                    raise RuntimeError(f"The page {slug} has no finished fit.")
        for slug in slugs:
            self._reopen(slug)
            unfolded: set[str] = set()
            for kind, name, control in self._controls(set()):
                try:
                    timed = self._time(slug, f"{kind} {name}", partial(self._use, kind, control))
                except PlaywrightTimeout:
                    timed = False
                    self.unreached.append(f"{slug}: {kind} {name}")
                else:
                    if kind == "gate" and not timed:
                        self.unreached.append(f"{slug}: all behind {name}, whose fit was not prepared")
                if not timed:
                    self._reopen(slug, unfolded)
                elif kind in ("gate", "expander", "tab"):
                    unfolded.add(f"{kind} {name}")

    def redraws_a_second(self, slug: str) -> float:
        """While the page's first slider is dragged, before it is let go."""
        self._reopen(slug)
        while not self.page.get_by_role("slider").count():
            self.page.locator(_CONTROLS["gate"]).first.click()
            self._rest()
        slider, mouse = self.page.get_by_role("slider").first, self.page.mouse
        slider.scroll_into_view_if_needed()
        box = slider.bounding_box() or {"x": 0.0, "y": 0.0, "width": 0.0, "height": 0.0}
        mouse.move(box["x"] + 5, box["y"] + box["height"] / 2)
        mouse.down()
        self.relay.answer()
        start = time.perf_counter()
        for step in range(DRAG_STEPS):
            mouse.move(box["x"] + box["width"] * step / DRAG_STEPS, box["y"] + box["height"] / 2)
            self.page.wait_for_timeout(30)
        # The slider sends its next value only when the last has been answered and drawn.
        rate = sum(not from_server for _, from_server, _ in self.relay.passed) / (time.perf_counter() - start)
        mouse.up()
        return round(rate, 1)
