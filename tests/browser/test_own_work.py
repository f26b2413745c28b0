"""Notes, files and programs of the learner's own, in Chromium."""

import re

import numpy as np
from playwright.sync_api import expect

from tests import field_files
from tests.browser.steps import FIT_MILLISECONDS, go, press, settled, skip_questions
from tests.helpers import eventually, right_option, workbook
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.posterior import stan_code


def upload(page, name, content):
    page.locator("input[type=file]").first.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_work_survives_a_reload_in_mid_sentence_and_moves_by_file_and_the_report_needs_nothing(page, home, tmp_path):
    page.goto("/one-rate")
    page.get_by_role("radio", name=right_option("clean_sampler"), exact=True).click(timeout=FIT_MILLISECONDS)
    expect(page.get_by_test_id("stSidebarNavLink").nth(8)).to_contain_text("contrast")
    page.get_by_label("My notes on this page").press_sequentially("Half a thou")
    eventually(lambda: any(b"Half a thou" in file.read_bytes() for file in home.glob("learners.sqlite*")))
    page.goto("/")
    page.get_by_text("Carry on where you").click()
    expect(page.get_by_label("My notes on this page")).to_have_value("Half a thou")

    go(page, "my-work")
    page.get_by_role("tab", name="Another computer").click()
    for name, file in (("Save my work", "work.json"), ("My report", "report.html")):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        download.value.save_as(tmp_path / file)
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_text("answered 0 of")).to_be_visible()
    page.get_by_role("tab", name="Another computer").click()
    upload(page, "work.json", (tmp_path / "work.json").read_bytes())
    expect(page.get_by_text("answered 1 of")).to_be_visible()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("Half a thou")).to_be_visible()
    expect(page.locator(".js-plotly-plot .main-svg .point").first).to_be_visible()


def test_every_real_file_reads_to_its_known_values_through_the_page(page, field_folder):
    for tab, files in (("Repeat diameters", field_files.CENSUSES), ("Tree rings", field_files.RINGS)):
        page.goto("/your-data")
        page.get_by_role("tab", name=tab).click()
        settled(page)
        for name, (series, values, first, last, total) in files.items():
            if tab == "Repeat diameters":
                # Several files on this tab would be read as the censuses of one stand.
                page.reload()
                settled(page)
            upload(page, (field_folder / name).name, (field_folder / name).read_bytes())
            if "brazil" in name:
                page.get_by_label("The years of DAP1, DAP2").fill("2008, 2012")
                page.keyboard.press("Enter")
            if re.search("HARVARD|MacLeish|brazil|wa082.csv", name):
                expect(page.get_by_text("does not say the units")).to_be_visible()
                page.get_by_role("radio", name="mm" if "wa082" in name else "cm", exact=True).last.click()
            read = rf"{series:,} \w+ and {values:,} \w+, from {first} to {last}, adding up to {total:,} "
            expect(page.get_by_text(re.compile(read)).last).to_be_visible()


def test_a_workbook_is_uploaded_and_fitted_and_its_planted_tree_is_found(page):
    rng, years = np.random.default_rng(1), np.arange(1980, 2020, 5)
    rows = [["Our plot"], ["Tag", *(f"DBH {year} (mm)" for year in years)]]
    for tag in ("007", "=1+1", "**a**", "A4", "A5", "A6", "A7"):
        rise = rng.uniform(80, 160) * np.exp(-np.log(2) * np.exp(-(years - rng.uniform(1993, 2003)) / 11))
        rows.append([tag, *np.round(rng.uniform(150, 500) + rise + rng.normal(0, 1, len(years))).tolist()])
    rows.append(["<b>x</b>", 362, 363, 362, 364])
    page.goto("/your-data")
    upload(page, "plot.xlsx", workbook(rows))
    press(page, "Yes, use these trees")
    go(page, "gompertz")
    skip_questions(page)
    expect(page.get_by_text(re.compile(r"point to tree \d \(<b>x</b>\)"))).to_be_visible()
    for tag in ("007", "=1+1", "**a**", "<b>x</b>"):
        expect(page.locator(".st-key-gompertz_ribbons").last).to_contain_text(f"· {tag}")


def test_a_syntax_error_is_fixed_in_the_lab_and_the_result_is_fitted(page, key):
    solution = stan_code.source("lab/lines.stan")
    page.goto(f"/lab?key={key}")
    editor, fit = page.get_by_label("Your Stan program"), page.get_by_role("button", name="Fit my program")
    editor.fill(solution.replace("normal(0, beta_scale);", "normal(0, beta_scale;"))
    expect(page.get_by_text("Line 22")).to_be_visible()
    expect(fit).to_be_disabled()
    assert "key" not in page.url
    editor.fill(solution)
    fit.click()
    expect(page.get_by_text(Verdict.TRUSTWORTHY.headline)).to_be_visible(timeout=FIT_MILLISECONDS)
    page.reload()
    expect(editor).to_have_value(solution)
    expect(page.locator(".st-key-lab_ribbons .js-plotly-plot")).to_be_visible()
