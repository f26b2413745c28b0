import re

from playwright.sync_api import expect

from benchmarks.browser import follow_link
from treegrowth.lesson import outline
from treegrowth.ui.controls import SETTINGS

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


def keyed(page, key):
    """The widget, chart or expander with this key."""
    return page.locator(f".st-key-{key}")


def skip_questions(page):
    """Go past every question that holds something back, as far as the first button that starts a fit."""
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    settled(page)
    while (skips := page.locator("[class*=st-key-skip_]")).count():
        skip = page.locator("." + re.search(r"st-key-\S+", skips.first.get_attribute("class"))[0])
        skip.get_by_role("button").click()
        expect(skip).to_have_count(0)
        settled(page)


def unfold(page, key):
    keyed(page, key).locator("summary").first.click()
    settled(page)


def fill_settings(page, model, **settings):
    """In the form for the sampler, which is left for the test to send."""
    unfold(page, f"{model}_more")
    page.get_by_role("tab", name="Priors and sampler").click()
    for name, value in settings.items():
        page.get_by_role("spinbutton", name=SETTINGS[name][0]).fill(str(value))


def use_practice(page):
    page.goto("/")
    page.get_by_test_id("stPopoverButton").filter(has_not_text="Notes").first.click()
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
