"""Steps 12 and 13, for learners who arrive with other choices."""

from benchmarks.visitor import Visitor
from tests.helpers import HASTY
from tests.test_hints import url  # noqa: F401
from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.data.cleaning import Rules
from treegrowth.lesson.step_fits import StepFits
from treegrowth.models import MODELS

FITS = StepFits("practice")


def words_of(address, page, choices):
    with Visitor(address) as visitor:
        return visitor.whole_page(visitor.open(page, f"settings={transfer.to_link(choices)}")).text


def test_the_page_opens_on_the_problem_tree_whatever_is_in_focus(url):  # noqa: F811
    words = words_of(url, "problem-tree", Choices(stand="practice", focus="SIM-1-001"))
    assert "pointed to **tree 18 (SIM-1-022)**" in words
    assert "By 1998 the tree was dead." in words and "We know that this tree died" in words


def test_the_planted_tree_of_the_review_is_found_and_is_not_said_to_have_died(url):  # noqa: F811
    words = words_of(url, "problem-tree", Choices(stand="practice").investigating(FITS.review_stand(), "practice"))
    assert "pointed to **tree 7 (LAB-07)**" in words and "almost flat" in words
    assert "dead" not in words and "died" not in words


def test_another_model_without_a_problem_tree_is_not_told_the_gompertz_account(url):  # noqa: F811
    lines = FITS.spec("heterogeneous-linear")
    words = words_of(url, "problem-tree", Choices(stand="practice").investigating(lines, "practice"))
    assert "no problem tree" in words
    assert "S-shaped Gompertz" not in words and "sudden jump" not in words


def test_a_remedy_that_a_link_names_is_already_tried(url):  # noqa: F811
    for remedies in ((), ("prior",)):
        link = transfer.to_link(Choices(stand="practice", remedies=remedies))
        with Visitor(url) as visitor:
            visitor.when_fitted(visitor.open("remedies", f"settings={link}"))
            words = visitor.when_fitted(visitor.press("skip_share_of_jumps")).text
        assert ("The repair worked" in words) == bool(remedies)


def test_a_lone_tree_with_two_visits_gets_no_verdict_on_its_noise(url):  # noqa: F811
    rules = Rules(first=4, min_visits=2, dropped=("SIM-1-001", "SIM-1-002", "SIM-1-003"))
    choices = Choices(stand="practice", rules={"practice": rules}, settings=dict.fromkeys(MODELS, HASTY))
    assert "it is the only tree" in words_of(url, "problem-tree", choices)
    assert "σ depends heavily on its prior" in words_of(url, "noise", choices)
