"""Chromium, for benchmarks and tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from treegrowth.lesson import outline

# Compositing on an emulated GPU would take a core from the fits.
_FLAGS = ["--disable-gpu-compositing"]


class NoChromium(Exception):
    pass


@contextmanager
def chromium() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path and subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"]).returncode:
        raise NoChromium("Chromium is not on PATH, and Playwright could not download its own.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS)


def follow_link(page: Page, slug: str) -> None:
    """In the navigation."""
    position = list(outline.PAGES).index(slug)
    page.get_by_test_id("stSidebarNavLink").nth(position).click()
