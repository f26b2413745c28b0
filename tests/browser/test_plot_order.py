"""Plots near the screen are drawn first."""

from playwright.sync_api import expect

from tests.browser.steps import go, skip_questions

# A learner who keeps pressing keys never lets the page come to rest.
NEVER_AT_REST = "window.typing = setInterval(() => dispatchEvent(new Event('keydown')), 50)"


def test_a_far_plot_waits_until_it_is_near_or_the_page_is_at_rest(page):
    page.goto("/curves")
    skip_questions(page)
    go(page, "glossary")
    page.evaluate(NEVER_AT_REST)
    go(page, "curves")
    frames = page.get_by_test_id("stPlotlyChart")
    first, middle, last = (frames.nth(n).locator(".main-svg").first for n in (0, 4, -1))
    expect(first).to_be_visible()
    expect(last).not_to_be_attached()
    frames.last.scroll_into_view_if_needed()
    expect(last).to_be_visible()
    assert abs(last.bounding_box()["width"] - frames.last.bounding_box()["width"]) < 2
    expect(middle).not_to_be_attached()
    page.evaluate("clearInterval(typing)")
    expect(page.locator(".js-plotly-plot")).to_have_count(frames.count())
