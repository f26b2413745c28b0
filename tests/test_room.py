"""Learners and an instructor on a real server, over its WebSocket."""

import json
import re
from contextlib import ExitStack, closing

import psutil
import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from tests.helpers import HASTY, alive, eventually, right_option, samplers, wrong_option
from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.lesson.questions import QUESTIONS
from treegrowth.ui.controls import SETTINGS

GUESS = "better_run"


@pytest.fixture
def visit(server):
    with ExitStack() as stack:
        yield lambda token=None: stack.enter_context(Visitor(server.url, token))


def fit_with(visitor, seed):
    """Ask for an endless fit of the learner's own."""
    if visitor.open("gompertz").is_waiting:
        visitor.press("Cancel")
    visitor.open_settings("gompertz")
    settings = {"seed": seed, "draws": 20_000, "warmup": 200}
    return visitor.set({SETTINGS[name][0]: value for name, value in settings.items()} | {"Fit with these": None})


def test_a_wrong_choice_gets_its_own_feedback_and_a_number_is_judged_by_the_learners_data(visit):
    learner = visit()
    learner.open("which-trees")
    for option, feedback in QUESTIONS["survivors"].options.items():
        said = learner.set({"answer_survivors": option}).text
        assert feedback in said and ("✓ That is right" in said) == (not feedback)
    learner.open("curves")
    rates = []
    for tree in learner.find("focus").proto.options[:2]:
        learner.set({"focus": tree})
        said = learner.set({"answer_closest_rate": 9.0}).text
        assert "too high" in said
        rates.append(float(re.search(r"The answer is \*\*([\d.]+)", said)[1]))
        assert "✓ That is right" in learner.set({"answer_closest_rate": rates[-1]}).text
    assert rates[0] != rates[1]


def test_work_is_private_moves_by_code_and_can_be_erased(visit, home):
    owner, stranger = visit(), visit()
    owner.open("tape")
    owner.set({"notes_tape": "a very private thought"})
    stranger.open("tape")
    assert stranger.find("notes_tape").proto.value == ""
    for each in (owner, stranger):
        each.open("my-work")
        each.set({"desk_view": "Another computer"})
    code = re.search(r"(\w{4}-){2}\w{4}", owner.set({"Show my code": True}).text)[0]
    assert "No work is saved" in stranger.set({"Continue from a code": "AAAA-AAAA-AAAA", "Continue": None}).text
    assert "Welcome back" in stranger.set({"Continue from a code": code.lower(), "Continue": None}).text
    stranger.open("tape")
    assert stranger.find("notes_tape").proto.value == "a very private thought"
    owner.set({"desk_view": "Sign out or erase"})
    assert "erased" in owner.press("Yes, erase everything").text
    assert "out of date" in stranger.open("tape").text
    stranger.press("Continue in this tab")
    assert stranger.find("notes_tape").proto.value == ""
    assert not any(b"private thought" in file.read_bytes() for file in home.glob("learners.sqlite*"))


def test_a_shared_link_never_overwrites_settings_unasked(visit, home):
    query = "settings=" + transfer.to_link(Choices(prior_values={"tape_error": 0.5}))
    newcomer = visit()
    newcomer.open("tape", query)
    with closing(LearnerStore(home / "learners.sqlite")) as store:
        assert store.read(newcomer.token).prior_values == {"tape_error": 0.5}
        opinionated = visit()
        store.change(opinionated.token, lambda old: old.with_prior_values({"tape_error": 2}))
    assert "use 2 cm" in opinionated.whole_page(opinionated.open("tape", query)).text
    assert "use 0.5 cm" in opinionated.press("Use the link's").text
    assert "incomplete" in visit().open("tape", query[:-9]).text


def test_the_instructors_page_needs_the_key_and_shows_the_room(visit, server, key):
    learner, instructor = visit(), visit()
    assert key in server.log.read_text()
    assert not learner.open("instructor").tabs
    refused = learner.set({"Instructor key": "guess", "Unlock": None})
    assert "not the key" in refused.text and not refused.tabs
    learner.open("sampler")
    learner.set({f"answer_{GUESS}": wrong_option(GUESS)})
    shown = instructor.open("instructor", f"key={key}")
    assert "1 learner connected" in shown.text and "Most are on 8. The sampler" in shown.text and shown.of_kind("imgs")
    instructor.set({"instructor_view": "Answers"})

    def counted(page):
        (chart,) = (each for each in page.of_kind("plotly_chart") if wrong_option(GUESS) in each.spec)
        return json.loads(chart.spec)["data"][0]["x"]

    # Other tests' learners are on this server too.
    wrong, right, other = counted(instructor.set({"Page": "8. The sampler"}))
    with visit() as second:
        second.open("sampler")
        second.set({f"answer_{GUESS}": right_option(GUESS)})
    assert wrong and counted(instructor.rerun()) == [wrong, right + 1, other]

    instructor.open("sampler")
    because = QUESTIONS[GUESS].because[:40]
    assert because not in instructor.set({"presenting": True}).text
    assert because in instructor.set({f"reveal_{GUESS}": True}).text


def test_one_run_serves_all_who_ask_until_the_last_leaves_or_the_instructor_stops_it(visit, server, key):
    first, second, third, instructor = visit(), visit(), visit(), visit()
    for learner in (first, second, third):
        fit_with(learner, 61)
    running = eventually(lambda: samplers(61, server.process.pid))
    fit_with(other := visit(), 62)
    eventually(lambda: re.search(r"number \*\*\d\*\* in the queue", other.rerun().text), 10)
    other.press("Cancel")
    assert "You cancelled" in first.press("Cancel").text and alive(running) == running
    instructor.open("instructor", f"key={key}")
    assert "2 waiting" in instructor.set({"instructor_view": "Fit queue"}).text
    rows = re.findall(r"trees; (\w+)", instructor.rerun().text)
    instructor.press([widget.key for widget in instructor.widgets if widget.key.startswith("stop_")][rows.index("2")])
    assert "The instructor stopped" in second.rerun().text
    eventually(lambda: not samplers(61, server.process.pid), 5)


def test_a_killed_sampler_is_explained_and_the_fit_can_be_run_again(visit, server):
    learner = visit()
    fit_with(learner, 63)
    eventually(lambda: samplers(63, server.process.pid))[0].kill()
    assert "ended abruptly" in learner.when_fitted(learner.rerun()).text
    assert learner.press("Run the fit again").is_waiting
    learner.press("Cancel")


def test_the_form_starts_a_fit_again_after_it_was_cancelled(visit, server):
    learner = visit()
    fit_with(learner, 65)
    assert not learner.press("Cancel").is_waiting
    eventually(lambda: not samplers(65, server.process.pid), 10)
    assert learner.press("Fit with these").is_waiting
    eventually(lambda: samplers(65, server.process.pid))
    learner.press("Cancel")


def test_a_server_killed_in_mid_fit_loses_no_answer_leaves_no_process_and_fits_again(home, tmp_path):
    environment = {"TREEGROWTH_HOME": str(tmp_path), "TREEGROWTH_WORKERS": "1"}
    with serving(environment=environment) as server, Visitor(server.url) as learner:
        with closing(LearnerStore(tmp_path / "learners.sqlite")) as store:
            settings = {"gompertz": HASTY.replace(seed=64, warmup=200, draws=300, max_depth=10)}
            store.change(learner.token, lambda old: old.replace(settings=settings))
        learner.open("sampler")
        learner.set({f"answer_{GUESS}": right_option(GUESS)})
        assert learner.open("gompertz").is_waiting
        eventually(lambda: samplers(64, server.process.pid))
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        eventually(lambda: not alive(family), 10)
    # And this time the cache cannot be written.
    (tmp_path / "fits").touch()
    with serving(environment=environment) as server, Visitor(server.url, learner.token) as learner:
        assert "✓ That is right" in learner.open("sampler").text
        assert "300 draws" in learner.when_fitted(learner.open("gompertz")).text
