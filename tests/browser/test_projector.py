"""Present mode, on a small projector."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import keyed, settled, use_practice
from treegrowth.lesson import outline
from treegrowth.lesson.questions import QUESTIONS, on_page

SCREEN = {"width": 1280, "height": 720}
SPAN = """box => {
  const picture = "[data-testid=stPlotlyChart], table, img";
  const marks = document.querySelectorAll(`[data-testid=stMain] :is(h2, [class*=st-key-question_], ${picture})`);
  const before = [...marks]
    .filter(each => each.offsetParent && each.compareDocumentPosition(box) & Node.DOCUMENT_POSITION_FOLLOWING).at(-1);
  const top = before?.matches(picture) ? before : box;
  return Math.round(box.getBoundingClientRect().bottom - top.getBoundingClientRect().top);
}"""
"""From the top of a question's picture, if its part of the page has one above it, to the end of the question."""


def questions_in_turn(page):
    """Each question's box before it is revealed. Every fit that the page offers is run."""
    seen = set()
    while True:
        settled(page)
        boxes = page.locator("[class*=st-key-question_]:visible").evaluate_all("all => all.map(each => each.className)")
        keys = [each.partition("st-key-question_")[2].split()[0] for each in boxes]
        if key := next((key for key in keys if key not in seen), None):
            seen.add(key)
            yield key, keyed(page, f"question_{key}")
            keyed(page, f"reveal_{key}").get_by_text("Reveal").click()
            expect(keyed(page, f"question_{key}").get_by_text("when you turn on Reveal")).to_have_count(0)
        elif (buttons := page.locator("[class*=st-key-go_on_] button:visible")).count():
            buttons.first.click()
        else:
            return


@pytest.mark.parametrize(
    "steps", [outline.STEPS[:6], pytest.param(outline.STEPS[6:], marks=pytest.mark.thorough)], ids=["first", "later"]
)
def test_each_question_fits_on_the_screen_with_its_picture_and_hides_its_answer(page, key, steps):
    page.set_viewport_size(SCREEN)
    use_practice(page)
    page.goto(f"/?key={key}")
    expect(page.get_by_text("Choose your route")).to_be_visible()
    settled(page)
    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_text("Reveal", exact=True)).to_be_visible()
    for step in steps:
        page.goto(f"/{step.path}")
        expect(page.get_by_role("heading", level=1)).to_have_text(step.question)
        asked = []
        for name, box in questions_in_turn(page):
            asked.append(name)
            # A reflection is about the learner's own ideas, and has no picture.
            assert QUESTIONS[name].kind == "reflection" or box.evaluate(SPAN) <= SCREEN["height"], name
            assert "The answer is" not in box.inner_text()
        assert set(asked) <= {question.key for question in on_page(step.slug)} and asked
