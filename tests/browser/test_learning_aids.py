"""The meanings of terms, and the replay of a fit, which both live in the browser."""

from playwright.sync_api import expect

from tests.browser.steps import keyed, plot, settled, skip_questions
from tests.browser.test_charts import phone  # noqa: F401
from treegrowth.lesson import glossary


def first_term(page):
    """Its link, and what the glossary says of it."""
    page.goto("/curves")
    term = page.locator("a[href$='#term']").first
    expect(term).to_be_visible()
    settled(page)
    # Streamlit loads a page's scripts after its words.
    page.wait_for_function("window.termCard")
    return term, glossary.terms_in(term.inner_text())[0].meaning


def test_a_term_shows_its_meaning_under_the_pointer_and_a_click_goes_nowhere(page):
    (term, meaning), card, address = first_term(page), page.locator("#term-card"), page.url
    term.hover()
    expect(card).to_contain_text(meaning)
    term.click()
    expect(card).to_be_in_viewport(ratio=1)
    page.get_by_role("heading", level=1).hover()
    expect(card).to_have_count(0)
    assert [tab.url for tab in page.context.pages] == [address]


def test_a_tap_shows_a_terms_meaning_and_goes_nowhere(phone):  # noqa: F811
    (term, meaning), card, address = first_term(phone), phone.locator("#term-card"), phone.url
    term.tap()
    expect(card).to_contain_text(meaning)
    expect(card).to_be_in_viewport(ratio=1)
    phone.get_by_role("heading", level=1).tap()
    expect(card).to_have_count(0)
    assert [tab.url for tab in phone.context.pages] == [address]


def test_the_replay_plays_to_its_last_draw_without_asking_the_server(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto("/gompertz")
    skip_questions(page)
    keyed(page, "gompertz_replay").locator("label").click()
    chart = plot(page, "gompertz_replayed")
    play = chart.locator(".updatemenu-button").first
    expect(play).to_be_visible()
    settled(page)
    reach = "chart => chart.calcdata[0].at(-1).x / chart.layout.xaxis.range[1]"
    assert chart.evaluate(reach) < 0.1
    sent.clear()
    play.click()
    page.wait_for_function(f"chart => ({reach})(chart) > 0.95", arg=chart.element_handle(), timeout=120_000)
    # The page's own timer may fire once or twice. Each of the 16 frames would have needed a message.
    assert len(sent) < 4
