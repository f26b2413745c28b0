"""Plots under a finger, on screens of every width, and saved as files."""

import io
import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import FIT_MILLISECONDS, fill_settings, plot, settled, skip_questions

PHONE = "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 Chrome/130.0.0.0 Mobile Safari/537.36"
BOXES = "all => all.map(each => ({...each.getBoundingClientRect().toJSON(), words: each.textContent}))"


@pytest.fixture
def phone(browser, server):
    screen = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True, "user_agent": PHONE}
    context = browser.new_context(base_url=server.url, reduced_motion="reduce", **screen)
    yield context.new_page()
    context.close()


def touch(page, *path):
    device = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(path):
        kind = "touchMove" if step else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def middle(panel):
    box = panel.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def opened(page, slug, key):
    page.goto(f"/{slug}")
    skip_questions(page)
    expect(page.locator(f"[class*=st-key-{key}] .nsewdrag").first).to_be_attached(timeout=FIT_MILLISECONDS)
    settled(page)
    return plot(page, key)


def swipe_scrolls(page, panel):
    main, (x, y) = page.get_by_test_id("stMain"), middle(panel)
    before = main.evaluate("main => main.scrollTop")
    touch(page, *[(x, y - 15 * step) for step in range(11)])
    page.wait_for_function("([main, before]) => main.scrollTop > before + 80", arg=[main.element_handle(), before])


def has_columns(page, key, columns):
    page.wait_for_function(
        """([key, columns]) => {
            const plot = document.querySelector(`[class*=st-key-${key}] .js-plotly-plot`);
            const lefts = [...plot?.querySelectorAll(".nsewdrag") ?? []].map(panel => panel.getAttribute("x"));
            return new Set(lefts).size === columns && Math.abs(plot.layout.width - plot.parentNode.clientWidth) < 2;
        }""",
        arg=[key, columns],
    )


def overprinted(chart):
    labels = chart.locator(".annotation-text, .legendtext, [class$=tick] text").evaluate_all(BOXES)
    assert len(labels) > 50
    return [
        (a["words"], b["words"])
        for a, b in itertools.combinations(labels, 2)
        if min(a["right"], b["right"]) > max(a["left"], b["left"])
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 3
    ]


def test_on_a_phone_the_grid_fits_the_screen_a_tap_picks_a_tree_and_a_swipe_scrolls(phone):
    grid = opened(phone, "own-rates", "heterogeneous-linear_ribbons")
    assert grid.bounding_box()["height"] < 844 - 60
    assert not overprinted(grid)
    focus = phone.get_by_role("combobox", name="Tree in focus")
    for tree in (8, 12):
        touch(phone, middle(plot(phone, "heterogeneous-linear_ribbons").locator(".nsewdrag").nth(tree - 1)))
        expect(focus).to_have_value(re.compile(f"Tree {tree} "))
        settled(phone)
    swipe_scrolls(phone, plot(phone, "heterogeneous-linear_ribbons").locator(".nsewdrag").nth(9))
    expect(focus).to_have_value(re.compile("Tree 12 "))
    phone.set_viewport_size({"width": 740, "height": 390})
    has_columns(phone, "heterogeneous-linear_ribbons", 4)


def test_a_finger_can_select_a_box_of_draws_and_still_scroll_past_them(phone):
    panel = opened(phone, "problem-tree", "arms_").locator(".nsewdrag").first
    box = panel.bounding_box()
    x, y = box["x"] + 4, box["y"] + 4
    sideways = [(x + (box["width"] - 8) * share, y) for share in np.linspace(0, 1, 8)]
    touch(phone, *sideways, *[(sideways[-1][0], y + (box["height"] - 8) * share) for share in (0.3, 0.6, 1)])
    expect(phone.get_by_text("draws that you selected")).to_be_visible()
    settled(phone)
    swipe_scrolls(phone, panel)


def test_the_grids_columns_follow_the_width_and_no_labels_overprint(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    opened(page, "forest", "record_grid")
    for width, columns in ((1360, 6), (1024, 4), (820, 3), (600, 3), (390, 3), (1360, 6)):
        page.set_viewport_size({"width": width, "height": 900})
        has_columns(page, "record_grid", columns)
        settled(page)
        assert not overprinted(plot(page, "record_grid")), width
    # The page was drawn again for each change of columns, and not for the first guess, which was right.
    asked = [int(columns) for frame in sent for columns in re.findall(rb'"columns","value":(\d)', frame)]
    assert asked[0] == 4 and asked[-1] == 6


def test_a_fit_that_the_learner_starts_comes_into_view(phone):
    opened(phone, "gompertz", "gompertz_ribbons")
    fill_settings(phone, "gompertz", seed=78, draws=20_000)
    phone.get_by_role("button", name="Fit with these").tap()
    cancel = phone.get_by_role("button", name="Cancel")
    try:
        expect(cancel).to_be_in_viewport()
    finally:
        cancel.click()
    expect(phone.get_by_text("You cancelled this fit")).to_be_visible()


def test_a_figure_is_saved_dark_on_white_from_the_dark_theme_and_so_are_its_numbers(page):
    def saved(kind):
        # The first plot of the page is of a single tree.
        page.get_by_role("button", name=re.compile("^Save")).nth(1).click()
        with page.expect_download() as download:
            page.get_by_role("button", name=f"as {kind}").click()
        assert download.value.suggested_filename == f"record_grid.{kind.lower()}"
        page.keyboard.press("Escape")
        expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()
        return download.value.path().read_bytes()

    page.emulate_media(color_scheme="dark")
    opened(page, "forest", "record_grid")
    picture = np.array(Image.open(io.BytesIO(saved("PNG"))).convert("RGBA"))
    assert (picture == 255).all(axis=2).mean() > 0.7 and (picture[..., :3] < 80).all(axis=2).any()
    words = list(ElementTree.fromstring(saved("SVG")).iter("{http://www.w3.org/2000/svg}text"))
    assert "Diameter (cm)" in [each.text for each in words]
    assert all("fill: rgb(34, 39, 46)" in each.get("style") for each in words)
    table = pd.read_csv(io.BytesIO(saved("CSV")))
    assert list(table) == ["Panel", "Tree id", "Series", "Year", "Diameter (cm)"]
    assert table["Tree id"].nunique() == 18


def test_the_projector_shows_no_save_menu(page, key):
    page.goto(f"/forest?key={key}")
    menus = page.get_by_role("button", name=re.compile("^Save"))
    expect(menus.first).to_be_visible()
    page.get_by_text("Present", exact=True).click()
    expect(menus).to_have_count(0)
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
