from playwright.sync_api import expect

from benchmarks.browser import follow_link
from treegrowth.lesson import outline

FIT_MILLISECONDS = 300_000


def settled(page):
    """Wait for the page, and for any fit on it."""
    page.wait_for_timeout(150)
    done = page.locator("[data-testid=stApp][data-test-script-state=notRunning]").filter(
        has_not=page.get_by_role("button", name="Cancel")
    )
    expect(done).to_be_attached(timeout=FIT_MILLISECONDS)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def go(page, slug):
    follow_link(page, slug)
    expect(page.get_by_role("heading", level=1)).to_have_text(outline.PAGES[slug].question)
    settled(page)


def use_practice(page):
    page.goto("/")
    page.get_by_test_id("stPopoverButton").first.click()
    page.get_by_role("button", name="Practice stand (simulated)").click()
    expect(page.get_by_text("True curves")).to_be_visible()
    page.keyboard.press("Escape")


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settled(page)


def plot(page, key):
    chart = page.locator(f"[class*=st-key-{key}] .js-plotly-plot")
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    return chart
