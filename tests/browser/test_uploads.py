"""Giving rings and censuses, and taking them back."""

from playwright.sync_api import expect

from tests.browser.steps import press
from tests.helpers import SAMPLES
from treegrowth import places

PRACTICE_RINGS = places.WORKSHOP_DATA / "practice-rings"
TEMPLATES = places.WORKSHOP_DATA / "templates"


def give(page, label, path):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(path)


def test_rings_wait_while_censuses_are_given_and_lose_them_when_they_are_removed(page):
    page.goto("/your-data")
    page.get_by_role("tab", name="Tree rings").click()
    give(page, "Ring widths", PRACTICE_RINGS / "cores.rwl")
    give(page, "A table of trees", PRACTICE_RINGS / "trees.csv")
    page.get_by_role("radio", name="in", exact=True).click()
    expect(page.get_by_role("button", name="Yes, use these cores")).to_be_visible()

    page.get_by_role("tab", name="Repeat diameters").click()
    give(page, "Repeat diameters as", PRACTICE_RINGS / "census.csv")
    expect(page.get_by_text("the top of census.csv")).to_be_visible()
    page.get_by_role("radio", name="cm", exact=True).click()
    press(page, "Yes, use these trees")
    expect(page.get_by_text("census.csv is saved with your work")).to_be_visible()
    page.get_by_role("tab", name="Tree rings").click()
    expect(page.get_by_text("You have already given cores.rwl")).to_be_visible()
    expect(page.get_by_text("You have already given trees.csv")).to_be_visible()
    expect(page.get_by_role("radio", name="in", exact=True)).to_be_checked()
    page.get_by_role("radio", name="cm", exact=True).click()
    page.get_by_text("These trees are in my censuses").click()
    expect(page.get_by_text("more in censuses")).to_be_visible()
    press(page, "Yes, use these cores")
    expect(page.get_by_text("The rings are joined to the censuses in census.csv")).to_be_visible()

    page.get_by_role("tab", name="Repeat diameters").click()
    expect(page.get_by_text("Your tree rings are joined to these censuses")).to_be_visible()
    press(page, "Remove it from the server")
    expect(page.get_by_text("Templates:")).to_be_visible()
    page.get_by_role("tab", name="Tree rings").click()
    expect(page.get_by_text("The rings are not joined to any censuses")).to_be_visible()
    expect(page.get_by_text("census.csv")).to_have_count(0)


def test_more_ring_files_add_to_those_given_earlier_until_the_learner_starts_again(page):
    page.goto("/your-data")
    page.get_by_role("tab", name="Tree rings").click()
    give(page, "Ring widths", TEMPLATES / "ring-widths.csv")
    expect(page.get_by_text("ring-widths.csv: 2 cores")).to_be_visible()
    page.get_by_role("tab", name="Repeat diameters").click()
    expect(page.get_by_text("Repeat diameters as")).to_be_visible()
    page.get_by_role("tab", name="Tree rings").click()
    expect(page.get_by_text("You have already given ring-widths.csv")).to_be_visible()
    give(page, "Ring widths", PRACTICE_RINGS / "cores.rwl")
    expect(page.get_by_text("cores.rwl: ")).to_be_visible()
    expect(page.get_by_text("ring-widths.csv: 2 cores")).to_be_visible()
    press(page, "Start again")
    expect(page.get_by_text("Whose cores are they?")).to_have_count(0)


def test_a_ring_file_among_the_diameters_is_taken_to_its_tab_and_its_pairs_are_shown(page):
    page.goto("/your-data")
    give(page, "Repeat diameters as", PRACTICE_RINGS / "cores.rwl")
    expect(page.get_by_text("You have already given cores.rwl")).to_be_visible()
    expect(page.get_by_role("tab", name="Tree rings")).to_have_attribute("aria-selected", "true")
    give(page, "A table of trees", PRACTICE_RINGS / "trees.csv")
    page.get_by_role("radio", name="mm", exact=True).click()
    expect(page.get_by_text("Please check that each core has the right tree")).to_be_visible()
    expect(page.get_by_text("the rings add up to much more than the trunk")).to_be_visible()
    expect(page.get_by_role("button", name="Yes, use these cores")).to_be_disabled()


def test_a_file_for_each_census_is_saved_as_one_stand(page):
    page.goto("/your-data")
    give(page, "Repeat diameters as", [SAMPLES / "awkward" / name for name in ("census1.rds", "census2.RData")])
    expect(page.get_by_text("We read 3 trees and 6 diameters")).to_be_visible()
    press(page, "Yes, use these trees")
    expect(page.get_by_text("is saved with your work")).to_be_visible()
    page.reload()
    expect(page.get_by_text("We read 3 trees and 6 diameters")).to_be_visible()
