"""An instructor and a learner, each at their own browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import go, keyed, press, settled, use_practice


@pytest.fixture
def teacher(browser, server, key):
    context = browser.new_context(viewport={"width": 1280, "height": 720}, base_url=server.url, reduced_motion="reduce")
    page = context.new_page()
    page.goto(f"/instructor?key={key}")
    expect(page.get_by_role("tab", name="Classes")).to_be_visible()
    yield page
    context.close()


def test_an_invitation_keeps_what_is_being_typed_and_has_a_way_back(teacher, page):
    page.goto("/tape")
    page.get_by_text("I am stuck").click()
    go(teacher, "tape")
    expect(teacher.get_by_text("1 stuck")).to_be_visible()
    go(teacher, "curves")
    notes = page.get_by_label("My notes on this page")
    notes.press_sequentially("Half a")
    press(teacher, "Bring everyone here")
    notes.press_sequentially(" thought", delay=80)
    expect(keyed(page, "invitation")).to_be_in_viewport()
    expect(notes).to_have_value("Half a thought")
    press(page, "Go there")
    expect(page).to_have_url(re.compile("/curves"))
    press(page, "Go back to my page")
    expect(page).to_have_url(re.compile("/tape"))
    expect(notes).to_have_value("Half a thought")
    expect(page.get_by_role("button", name="Notes")).to_have_count(0)

    go(teacher, "instructor")
    teacher.get_by_role("tab", name="Classes").click()
    teacher.get_by_label("The name of the new class").fill("Spring")
    press(teacher, "Start a new class")
    expect(teacher.get_by_text("Spring has 0 learners")).to_be_visible()
    teacher.get_by_role("tab", name="The room").click()
    page.goto("/?" + teacher.get_by_role("heading", level=3, name="class=").inner_text().partition("?")[2])
    expect(teacher.get_by_text("0 learners connected")).to_be_visible()
    press(page, "Join, and bring my work")
    expect(teacher.get_by_text("1 learner connected")).to_be_visible()


def test_a_program_reaches_the_projector_only_while_it_is_offered(teacher, page):
    page.goto("/lab")
    teacher.get_by_role("tab", name="Offers").click()
    expect(teacher.get_by_text("Nothing has been offered")).to_be_visible()
    press(page, "Offer this program")
    expect(page.get_by_role("button", name="Take back")).to_be_visible()
    press(teacher, "Look for new offers")
    teacher.get_by_role("combobox", name="Open an offer").click()
    teacher.get_by_role("option").first.click()
    expect(teacher.get_by_test_id("stCode")).to_contain_text("parameters")
    press(page, "Take back")
    settled(page)
    press(teacher, "Look for new offers")
    expect(teacher.get_by_test_id("stCode")).to_have_count(0)


def test_the_hand_out_has_the_questions_and_only_the_key_has_the_answers(teacher):
    use_practice(teacher)
    go(teacher, "instructor")
    teacher.get_by_role("tab", name="Hand-out").click()
    teacher.get_by_role("radio", name="Tree rings").click()
    press(teacher, "Make the hand-out and the key")
    texts = []
    for name in ("The hand-out (HTML)", "The answer key (HTML)"):
        with teacher.expect_download(timeout=300_000) as download:
            teacher.get_by_role("button", name=name).click(timeout=300_000)
        texts.append(download.value.path().read_text("utf-8").split("<body>")[1])
    handout, answers = texts
    assert handout.count('class="question"') == answers.count('class="question"') > 10 and "Practice plot" in handout
    assert "The answer is" not in handout and "The point." not in handout and "stops early" not in answers
    assert answers.count("The answer is") > 10 and "Answers will differ" not in answers
