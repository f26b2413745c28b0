"""Signing out, locking and downloading, where only a browser shows the fault."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness import free_port, serving
from tests.browser.steps import go, press, settled


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return download.value.path().read_text("utf-8")


def lock(page):
    page.get_by_role("tab", name="Settings").click()
    press(page, "Lock this page")
    expect(page.get_by_label("Instructor key")).to_be_visible()


def test_signing_out_clears_the_browsers_other_tabs_untouched(page):
    page.goto("/tape")
    page.get_by_label("My notes on this page").fill("Private")
    page.keyboard.press("Control+Enter")
    settled(page)
    other = page.context.new_page()
    other.goto("/my-work")
    other.get_by_role("tab", name="Sign out or erase").click()
    press(other, "Sign out of this browser")
    press(other, "I have my code")
    expect(page.get_by_label("My notes on this page")).to_have_value("")


def test_back_does_not_return_to_the_key(page, key):
    page.goto("/glossary")
    page.goto(f"/?key={key}")
    settled(page)
    go(page, "instructor")
    lock(page)
    while "glossary" not in page.url:
        page.go_back()
        settled(page)
        assert "key" not in page.url
    go(page, "instructor")
    expect(page.get_by_label("Instructor key")).to_be_visible()


@pytest.fixture
def own_server(home, tmp_path):
    """Starts a server, always on one port and with one home."""
    environment, port = {"TREEGROWTH_HOME": str(tmp_path), "TREEGROWTH_WORKERS": "1"}, free_port()
    return lambda: serving(environment=environment, port=port)


def test_downloads_stop_after_lock_and_work_after_a_restart(browser, own_server, tmp_path):
    with browser.new_context() as context:
        page = context.new_page()
        # As a tab that has missed the news from the others.
        page.add_init_script("window.tabs = { postMessage() {} }")
        with own_server() as server:
            page.goto(f"{server.url}/instructor?key={(tmp_path / 'instructor.key').read_text().strip()}")
            page.get_by_role("tab", name="Answers").click()
            assert "question" in downloaded(page, "Every answer")
            (other := context.new_page()).goto(f"{server.url}/instructor")
            # Its panels refresh by themselves, which would clear the tab before the click.
            page.evaluate("() => { for (let timer = setInterval(() => {}); timer; timer--) clearInterval(timer) }")
            lock(other)
            other.close()
            page.get_by_role("button", name="Every answer").click()
            expect(page.get_by_test_id("stDownloadButtonError")).to_be_visible()
            page.goto(f"{server.url}/tape")
            note = page.get_by_label("My notes on this page")
            expect(note).to_be_enabled()
            settled(page)
        expect(note).to_be_disabled()
        with own_server():
            expect(note).to_be_enabled(timeout=90_000)
            settled(page)
            note.fill("After the restart")
            page.keyboard.press("Control+Enter")
            settled(page)
            go(page, "my-work")
            assert "After the restart" in downloaded(page, "My report")


def test_a_name_typed_just_before_the_click_is_in_the_file(page):
    page.goto("/my-work")
    page.get_by_role("tab", name="Another computer").click()
    for number, button in enumerate(["My report", "My report", "Save my work"] * 2):
        settled(page)
        page.get_by_role("textbox", name="Your name").fill(f"Learner number {number}")
        assert f"Learner number {number}" in downloaded(page, button)
