"""The app as a learner meets it, in Chromium."""

import re

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import FIT_MILLISECONDS, go, plot, press, settled, use_practice
from tests.helpers import alive, eventually, samplers
from treegrowth.lesson import outline


def test_the_first_visitor_can_enter_by_a_deep_link(page):
    page.goto("/tape")
    expect(page.get_by_role("heading", level=1)).to_have_text("How wrong can a tape be?")
    expect(page.get_by_test_id("stSidebarNav")).to_contain_text("1. Start")
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_text("20.5 cm higher")).to_be_visible()


def test_every_page_opens_with_a_picture_and_nothing_serious_for_axe(av06, page):
    # The practice data's pages are walked without a browser, in test_odd_choices.py.
    page.goto("/")
    serious = []
    for slug, entry in outline.PAGES.items():
        go(page, slug)
        if entry in outline.STEPS:
            expect(page.locator(".js-plotly-plot").first).to_be_visible()
            expect(page.get_by_test_id("stPopoverButton").first).to_contain_text(re.compile("AV06|Harvard"))
        # The navigation is left out: Streamlit nests its lists wrongly. Text that is still fading in lacks contrast.
        page.wait_for_function("document.getAnimations().every(each => each.playState !== 'running')")
        serious += [
            f"{slug}, {found['id']}: {node['html']} {node['failureSummary']}"
            for found in Axe().run(page, "[data-testid=stMain]").response["violations"]
            for node in found["nodes"]
            if found["impact"] in ("serious", "critical")
        ]
    assert not serious, "\n".join(serious)


def test_the_diagnostics_lead_to_tree_18(av06, page):
    page.goto("/gompertz")
    expect(page.get_by_text("The sampling is not to be trusted")).to_be_visible(timeout=FIT_MILLISECONDS)
    for tab in ("Residuals", "Parameters", "Equations and Stan"):
        page.get_by_role("tab", name=tab).click()
        settled(page)
    expect(page.get_by_test_id("stCode")).to_contain_text("vector share_grown")
    page.get_by_text("Every check, chain by chain").click()
    expect(page.get_by_text("E-FMI")).to_be_visible()
    press(page, "Investigate tree 18")
    expect(page.get_by_text("The diagnostics accuse this tree")).to_be_visible()
    expect(page.get_by_text("mistletoe")).to_be_visible()
    box = plot(page, "pairs").locator(".nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] - 2, steps=6)
    page.mouse.up()
    expect(page.get_by_text("draws that you selected")).to_be_visible()
    press(page, "Drop tree 18 and refit")
    expect(page.get_by_role("row", name="Without tree 18")).to_contain_text("none")


def test_a_click_focuses_a_tree_on_every_page(page):
    use_practice(page)
    go(page, "own-rates")
    box = plot(page, "heterogeneous-linear_ribbons").locator(".nsewdrag").nth(2).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(200)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("combobox", name="Tree in focus")).to_have_value(re.compile("Tree 3 "))
    go(page, "sampler")
    expect(page.get_by_text("through tree 3 (SIM-1-003)")).to_be_visible()
    for slug in ("two-records", "by-hand"):
        go(page, slug)
        expect(page.get_by_test_id("stPopoverButton").first).to_contain_text("Practice plot")


def test_a_fit_runs_live_survives_a_reload_and_can_be_cancelled(page, server):
    use_practice(page)
    go(page, "gompertz")
    page.get_by_role("tab", name="Priors and sampler").click()
    for label, value in (("Seed", "77"), ("Kept draws a chain", "20000"), ("Warm-up iterations", "200")):
        page.get_by_role("spinbutton", name=label).fill(value)
    page.get_by_role("button", name="Fit with these").click()
    expect(page.get_by_text("Provisional suspects")).to_be_visible(timeout=FIT_MILLISECONDS)
    running = samplers(77, server.process.pid)
    page.reload()
    expect(page.get_by_text(re.compile(r"Chain \d: drawing")).first).to_be_visible()
    assert running and alive(running) == running
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("You cancelled this fit")).to_be_visible()
    eventually(lambda: not samplers(77, server.process.pid), 5)

    page.get_by_role("button", name="Run the fit again").click()
    eventually(lambda: samplers(77, server.process.pid))
    go(page, "start")
    expect(page.get_by_text("Still running for you elsewhere: Gompertz")).to_be_visible()
    press(page, "Stop")
    eventually(lambda: not samplers(77, server.process.pid), 5)
    go(page, "gompertz")
    press(page, "Reset to the lesson")
    expect(page.get_by_text("The evidence points at tree 18")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this fit").click()
    assert download.value.path().read_bytes().startswith(b"\x89HDF")


def test_the_choice_of_trees_feeds_the_fits(page):
    use_practice(page)
    go(page, "which-trees")
    page.get_by_role("slider").first.press("ArrowLeft")
    expect(page.get_by_text("12 trees and")).to_be_visible()
    go(page, "one-rate")
    expect(page.get_by_text("your own choice of trees")).to_be_visible()
    expect(plot(page, "homogeneous-linear_ribbons").locator(".nsewdrag")).to_have_count(12)
    go(page, "which-trees")
    page.get_by_text("Species, plots and single trees").click()
    page.get_by_role("combobox", name="Drop these trees").press_sequentially("SIM-1-003", delay=60)
    page.keyboard.press("Enter")
    expect(page.get_by_text("11 trees and")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_text("Species, plots and single trees").click()
    press(page, "Reset to the lesson")
    page.get_by_text("True curves").click()
    settled(page)
    expect(page.get_by_text("18 trees and")).to_be_visible()


def test_the_two_gompertz_forms_are_linked_and_follow_the_hand_before_it_lets_go(page):
    page.goto("/curves")
    page.get_by_text("Gompertz, classic").click()
    rate, miss = page.get_by_role("slider", name="growth rate half-way"), page.get_by_text("Your curve misses")
    expect(rate).to_be_visible()
    settled(page)
    before = rate.input_value(), miss.inner_text()
    page.get_by_role("slider", name="c (per year)").hover()
    page.mouse.down()
    expect(rate).not_to_have_value(before[0])
    expect(miss).not_to_have_text(before[1])


def test_a_prior_mends_the_fit_and_every_view_of_the_later_pages_opens(av06, page):
    page.goto("/remedies")
    settled(page)
    press(page, "Try: a prior on the time scale")
    expect(page.get_by_role("row", name="A prior on the time scale")).to_contain_text("0 of 4,000")
    go(page, "noise")
    page.get_by_text("Student-t", exact=True).first.click()
    expect(page.get_by_text("Under Student-t noise")).to_be_visible(timeout=FIT_MILLISECONDS)
    for slug in ("compare", "whole-stand"):
        go(page, slug)
        # The tabs that start fits of their own are opened, on short runs, in test_odd_choices.py.
        for tab in page.get_by_role("tab").filter(has_not_text=re.compile("Forecast|Sensitivity")).all():
            tab.click()
            settled(page)
            if tab.inner_text() == "PSIS-LOO":
                expect(page.get_by_role("row", name="Student-t noise")).to_be_visible()
    page.get_by_role("tab", name="Every tree").click()
    grid = page.locator(".st-key-stand_ribbons[data-stale=false]")
    expect(grid).to_contain_text("AV06000100003")
    page.get_by_text("Misfit", exact=True).click()
    expect(grid).not_to_contain_text("AV06000100003")


def test_every_view_of_the_ring_pages_opens_and_the_tables_download(harvard, page):
    page.goto("/")
    for slug in ("state-space", "ring-fit", "biomass"):
        go(page, slug)
        for tab in page.get_by_role("tab").all():
            tab.click()
            settled(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Stand (CSV)").click()
    table = pd.read_csv(download.value.path(), index_col=["model", "year"])
    assert table.biomass_Mg_ha_mean["census", 2001] == pytest.approx(261.8, rel=0.05)
    assert table.carbon_Mg_ha_mean["rings", 2012] == pytest.approx(
        table.biomass_Mg_ha_mean["rings", 2012] / 2, abs=0.01
    )
