"""The app as a learner meets it, in Chromium."""

import re

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import (
    FIT_MILLISECONDS,
    fill_settings,
    go,
    keyed,
    plot,
    press,
    settled,
    skip_questions,
    unfold,
    use_practice,
)
from tests.helpers import alive, eventually, samplers
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.lesson import outline


def test_the_first_visitor_can_enter_by_a_deep_link(page):
    page.goto("/tape")
    expect(page.get_by_role("heading", level=1)).to_have_text(outline.step("tape").question)
    expect(page.get_by_test_id("stSidebarNav")).to_contain_text("1. Start")
    skip_questions(page)
    # A tilt of 5.5 cm on a trunk of 50 cm adds about 5.5² / (4 × 50) cm.
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_text("50.15 cm")).to_be_visible()


def test_every_step_has_a_picture_and_nothing_serious_for_axe(av06, page):
    # The practice data's pages are walked without a browser, in test_odd_choices.py.
    page.goto("/")
    serious = []
    for slug, entry in outline.PAGES.items():
        go(page, slug)
        if entry in outline.STEPS:
            skip_questions(page)
            expect(page.locator(".js-plotly-plot:visible").first).to_be_visible()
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
    skip_questions(page)
    expect(page.get_by_text(Verdict.UNTRUSTWORTHY.headline)).to_be_visible()
    unfold(page, "gompertz_more")
    expect(page.get_by_test_id("stCode")).to_contain_text("vector share_grown")
    unfold(page, "gompertz_checks")
    expect(page.get_by_text("E-FMI").first).to_be_visible()
    press(page, "Investigate tree 18")
    expect(page.get_by_role("heading", level=1)).to_have_text(outline.step("problem-tree").question)
    expect(page.get_by_text("mistletoe").first).to_be_visible()
    skip_questions(page)
    box = plot(page, "arms_17").locator(".nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] - 2, steps=6)
    page.mouse.up()
    expect(page.get_by_text("draws that you selected")).to_be_visible()
    press(page, "without tree 18")
    expect(page.get_by_role("row", name="Without tree 18")).to_contain_text("none")


def test_a_click_focuses_a_tree_on_every_page(page):
    use_practice(page)
    go(page, "own-rates")
    skip_questions(page)
    box = plot(page, "heterogeneous-linear_ribbons").locator(".nsewdrag").nth(2).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(200)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("combobox", name="Tree in focus")).to_have_value(re.compile("Tree 3 "))
    go(page, "stan")
    expect(page.get_by_text("tree 3 (SIM-1-003)").first).to_be_visible()
    for slug in ("two-records", "by-hand"):
        go(page, slug)
        expect(page.get_by_test_id("stPopoverButton").first).to_contain_text("Practice plot")


def test_a_fit_runs_live_survives_a_reload_and_can_be_cancelled(page, server):
    use_practice(page)
    go(page, "gompertz")
    fill_settings(page, "gompertz", seed=77, draws=20_000, warmup=200)
    page.get_by_role("button", name="Fit with these").click()
    expect(page.locator("[class*=st-key-live_] .js-plotly-plot")).to_be_visible(timeout=FIT_MILLISECONDS)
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
    skip_questions(page)
    expect(page.get_by_role("button", name="Investigate tree 18")).to_be_visible()
    unfold(page, "gompertz_at_home")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this fit").click()
    assert download.value.path().read_bytes().startswith(b"\x89HDF")


def test_the_choice_of_trees_feeds_the_fits(page):
    use_practice(page)
    go(page, "which-trees")
    page.get_by_role("slider").first.press("ArrowLeft")
    expect(page.get_by_text("12 trees and")).to_be_visible()
    go(page, "one-rate")
    skip_questions(page)
    expect(page.get_by_text("your own choice of trees")).to_be_visible()
    expect(plot(page, "homogeneous-linear_ribbons").locator(".nsewdrag")).to_have_count(12)
    go(page, "which-trees")
    page.get_by_text("Choose species, plots or trees").click()
    page.get_by_role("combobox", name="Drop these trees").press_sequentially("SIM-1-003", delay=60)
    page.keyboard.press("Enter")
    expect(page.get_by_text("11 trees and")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_text("Choose species, plots or trees").click()
    press(page, "Reset to the lesson")
    page.get_by_text("True curves").click()
    settled(page)
    expect(page.get_by_text("18 trees and")).to_be_visible()


def test_the_two_gompertz_forms_are_linked_and_follow_the_hand_before_it_lets_go(page):
    page.goto("/curves")
    rate = keyed(page, "dial_interpretable_beta").get_by_role("slider")
    miss = page.get_by_text("distance is now").last
    expect(rate).to_be_visible()
    settled(page)
    before = rate.input_value(), miss.inner_text()
    keyed(page, "dial_classic_c").get_by_role("slider").hover()
    page.mouse.down()
    expect(rate).not_to_have_value(before[0])
    expect(miss).not_to_have_text(before[1])


def test_a_prior_mends_the_fit_and_every_view_of_the_later_pages_opens(av06, page):
    page.goto("/remedies")
    skip_questions(page)
    keyed(page, "go_on_prior").get_by_role("button").click()
    after = page.get_by_role("row", name="After")
    expect(after).to_contain_text("no problem", timeout=FIT_MILLISECONDS)
    expect(after.get_by_role("cell", name="0", exact=True)).to_be_visible()
    go(page, "noise")
    skip_questions(page)
    page.locator("[class*=st-key-go_on_] button").click()
    expect(page.get_by_role("row", name="Student-t")).to_be_visible(timeout=FIT_MILLISECONDS)
    go(page, "compare")
    skip_questions(page)
    page.get_by_role("button", name=re.compile("(Remove|Delete).*Student-t", re.I)).click()
    settled(page)
    page.get_by_text("Optional: another score for models").click()
    # Once in the forecast test, and once in PSIS-LOO.
    expect(page.get_by_role("row", name="Student-t noise")).to_have_count(2)
    for key, chart in (
        ("in_full", "inspected_ribbons"),
        ("each_forecast", "forecast_errors"),
        ("each_pareto_k", "pareto_k"),
    ):
        unfold(page, key)
        expect(plot(page, chart)).to_be_visible()
    go(page, "whole-stand")
    skip_questions(page)
    unfold(page, "every_tree")
    grid = page.locator(".st-key-stand_ribbons[data-stale=false]")
    expect(grid).to_contain_text("AV06000100003")
    page.get_by_text("Largest residuals", exact=True).click()
    expect(grid).not_to_contain_text("AV06000100003")


def test_every_view_of_the_ring_pages_opens_and_the_tables_download(harvard, page):
    page.goto("/")
    for slug in ("state-space", "ring-fit", "biomass"):
        go(page, slug)
        skip_questions(page)
        # Past the button for the repaired model, test_every_choice.py goes on with short runs.
        if slug == "biomass":
            unfold(page, "biomass_explore")
        for tab in page.get_by_role("tab").all():
            tab.click()
            settled(page)
    page.get_by_text("Download the tables").click()
    with page.expect_download() as download:
        keyed(page, "csv_stand").get_by_role("button").click()
    table = pd.read_csv(download.value.path(), index_col=["model", "year"])
    assert table.biomass_Mg_ha_mean["census", 2001] == pytest.approx(261.8, rel=0.05)
    assert table.carbon_Mg_ha_mean["rings", 2012] == pytest.approx(
        table.biomass_Mg_ha_mean["rings", 2012] / 2, abs=0.01
    )
