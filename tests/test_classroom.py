"""Questions, keys, exports and the report, without a server."""

import csv
import html
import io
import json
import re
import shutil
import string
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import SAMPLES, request_for, right_option, wrong_option
from treegrowth.classroom import keys, room, transfer
from treegrowth.classroom.answering import having_answered
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.past_fits import PastFit
from treegrowth.classroom.progress import Progress, progress
from treegrowth.classroom.report import report
from treegrowth.data.cleaning import Rules
from treegrowth.data.export import safe_csv
from treegrowth.engines import programs
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.bundle import bundle
from treegrowth.lesson import outline, questions
from treegrowth.lesson.grading import AnswerKey, Mark
from treegrowth.lesson.questions import QUESTIONS
from treegrowth.refusal import Refusal

HOSTILE = "</script><b>x</b> **a** ![](http://example.invalid/i)"


def answered(**given):
    choices = Choices()
    for key, tries in given.items():
        for text in tries:
            choices = having_answered(choices, AnswerKey(QUESTIONS[key], "", lambda given: Mark()), text)
    return choices


@pytest.mark.parametrize("step", outline.STEPS, ids=lambda step: step.slug)
def test_each_page_asks_its_own_questions(step):
    asked = set(re.findall(r'\bask(?:_number|_tree)?\(\s*"(\w+)"', Path(step.file).read_text("utf-8")))
    assert asked == {question.key for question in questions.on_page(step.slug)}
    # The first step only welcomes the learner.
    assert len(asked) >= (1 if step.number == 1 else 2)


def test_every_wrong_answer_has_feedback_and_every_question_a_hint():
    for question in QUESTIONS.values():
        assert question.hint and question.because
        assert sum(not feedback for feedback in question.options.values()) <= 1
        assert bool(question.wrong) == (question.kind in ("number", "tree"))
        assert not any(field for _, field, _, _ in string.Formatter().parse(question.ask))


def test_progress_follows_the_answers():
    states = [
        Choices(),
        Choices().having_visited("tape"),
        answered(sloppy_tape=["About 5 cm"]),
        answered(**{question.key: [next(iter(question.options), "2")] for question in questions.on_page("tape")}),
    ]
    assert [progress(choices, "tape") for choices in states] == list(Progress)


def test_the_spread_counts_first_tries_or_latest():
    question, wrong, right = QUESTIONS["clean_sampler"], wrong_option("clean_sampler"), right_option("clean_sampler")
    everyone = [answered(clean_sampler=[wrong, right]), answered(clean_sampler=[right]), Choices()]
    nobody = dict.fromkeys(question.options, 0)
    assert room.spread(question, everyone, first=True) == nobody | {wrong: 1, right: 1}
    assert room.spread(question, everyone, first=False) == nobody | {right: 2}


@given(st.text() | st.builds(str.__add__, st.sampled_from(["=", "+", "-", "@", " =", "\t", "\r"]), st.text()))
def test_no_exported_cell_is_a_formula_and_none_loses_its_text(text):
    _, (cell,) = csv.reader(io.StringIO(safe_csv(pd.DataFrame({"a": [text]})), newline=""))
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@")) or re.fullmatch(r"-[\d.]+", cell)


def test_the_table_of_answers_has_names_but_no_notes():
    learner = answered(surprising_growth=['=HYPERLINK("x")'], closest_rate=["-0.5"]).replace(
        name="@Ann", notes={"tape": "secret"}
    )
    text = room.answers_csv({7: learner})
    table = pd.read_csv(io.StringIO(text), dtype=str)
    assert list(table.answer) == ["-0.5", '\'=HYPERLINK("x")'] and set(table.name) == {"'@Ann"}
    assert "secret" not in text


def test_the_key_is_made_once_and_kept_private(tmp_path):
    key = keys.instructor_key(tmp_path / "key")
    assert key == keys.instructor_key(tmp_path / "key") != keys.instructor_key(tmp_path / "other")
    assert keys.as_typed(f" {keys.spelled(key).lower()}\n") == key and len(key) == 20
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


def test_wrong_guesses_are_slowed_and_then_not_looked_at(monkeypatch):
    pauses, rate_limiter = [], keys.RateLimiter()
    monkeypatch.setattr(keys.time, "sleep", pauses.append)
    assert not any(rate_limiter.guess("guesser", "room", lambda: False) for _ in range(5)) and pauses == [1] * 5
    with pytest.raises(Refusal, match="wait a minute"):
        rate_limiter.guess("guesser", "room", lambda: True)
    assert rate_limiter.guess("instructor", "room", lambda: True)
    with pytest.raises(Refusal):
        for fresh_cookie in range(100):
            rate_limiter.guess(str(fresh_cookie), "room", lambda: False)
    later = time.monotonic() + 61
    monkeypatch.setattr(keys.time, "monotonic", lambda: later)
    assert rate_limiter.guess("guesser", "room", lambda: True)


def test_a_link_carries_settings_and_nothing_personal():
    settings = Choices(rules={"practice": Rules(first=30)}, prior_values={"diameter": 80}, picks={"noise": "student-t"})
    mine = settings.replace(
        answers=answered(surprising_growth=["private"]).answers, name="Ann", notes={"tape": "private"}
    )
    assert transfer.to_link(mine) == transfer.to_link(settings)
    assert transfer.read_link(transfer.to_link(mine)) == settings


def test_a_link_of_format_1_opens():
    link = transfer.read_link((SAMPLES / "link_format_1.txt").read_text().strip())
    assert link == Choices(stand="practice", prior_values={"diameter": 80}, focus="SIM-1-003")


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"\xff\x00", "not a file of work"),
        (b"[" * 100_000, "not a file of work"),
        (b'{"format": "other"}', "not a file of work"),
        (b'{"format": "treegrowth-work", "version": 99}', "newer release"),
        (b'{"format": "treegrowth-work", "version": 1, "choices": {"beliefs": {"diameter": -1}}}', "diameter"),
    ],
    ids=range(5),
)
def test_a_bad_work_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        transfer.read_work(content)


def test_the_report_has_answers_figures_and_open_questions_and_text_stays_text(fitter, trees, practice):
    fit = fitter.fit(request_for("heterogeneous-linear", trees))
    key = AnswerKey(QUESTIONS["surprising_growth"], "", lambda given: Mark(None, HOSTILE))
    choices = having_answered(Choices(name=HOSTILE, notes={"tape": HOSTILE}), key, HOSTILE)
    page = report(choices.having_seen(PastFit.of(fit)), lambda past_fit: fit)
    body = page[page.index("<body>") :]
    words = re.sub(r"<script.*?</script>", "", body, flags=re.S)
    assert words.count("&lt;/script&gt;&lt;b&gt;x&lt;/b&gt;") == 4 and not re.search("<img|<b>x", words)
    assert (
        body.count("Plotly.newPlot") == 2
        and "SIM-1-003" in body
        and not re.search(r"<(script|link)[^>]* (src|href)=", body)
    )
    assert "checks found no problem" in words and f"{fit.summary.loc['sigma', 'mean']:.3g}" in words
    still_open = html.unescape(words[words.index('id="open"') :])
    assert QUESTIONS["sloppy_tape"].ask[:30] in still_open and key.question.ask[:30] not in still_open
    assert "Franklin" in still_open


def test_the_zip_repeats_the_fit_outside_the_app(fitter, trees, tmp_path):
    fit = fitter.fit(request_for("hierarchical", trees))
    zipfile.ZipFile(io.BytesIO(bundle(fit.request))).extractall(tmp_path)
    toolchain = find_toolchain()
    # CmdStanPy takes an executable that is newer than its program as compiled, which saves half a minute.
    shutil.copy(programs.build((tmp_path / "model.stan").read_text()), tmp_path / "model")
    script = ["env", f"CMDSTAN={toolchain.cmdstan}", sys.executable, "-I", "reproduce.py"]
    ran = subprocess.run(toolchain.activated(script, tmp_path), cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    theirs, about = (
        pd.read_csv(tmp_path / "summary.csv", index_col=0),
        json.loads((tmp_path / "about.json").read_text()),
    )
    names = {"sigma": "sigma"} | {f"beta[{n}]": f"beta[{tree_id}]" for n, tree_id in enumerate(about["trees"], 1)}
    for there, here in names.items():
        assert abs(theirs.Mean[there] - fit.summary["mean"][here]) < 0.25 * fit.summary.sd[here]
    assert about["format"] == 1 and "treegrowth" not in (tmp_path / "reproduce.py").read_text()
