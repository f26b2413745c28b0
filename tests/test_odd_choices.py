"""Every page, with all that it folds away, for learners who have left the lesson's path."""

import secrets
from contextlib import closing

import pytest

from benchmarks.visitor import Visitor
from tests.helpers import HASTY
from tests.reading import slips
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.data.cleaning import Rules
from treegrowth.data.site import load_site
from treegrowth.lesson import outline
from treegrowth.registry import ALL_MODELS

CURVE_PAGES = [step.slug for step in outline.STEPS[1:] if step.data == "av06"]
RING_PAGES = [step.slug for step in outline.STEPS if step.data != "av06"]


@pytest.fixture(scope="module")
def walk(home, server):
    with closing(LearnerStore(home / "learners.sqlite")) as store:

        def walk(pages, **changes):
            """The words of every alert on the way. An exception on a page raises."""
            token = secrets.token_hex(16)
            store.change(
                token,
                lambda _: Choices(
                    stand="practice", show_truth=True, settings=dict.fromkeys(ALL_MODELS, HASTY), **changes
                ),
            )
            with Visitor(server.url, token) as visitor:
                answers = [answer for page in pages for _, answer in visitor.every_view(page)]
            assert "Traceback" not in server.log.read_text()
            assert not {slip for answer in answers for slip in slips(answer)}
            return [alert.body for answer in answers for alert in answer.of_kind("alert")]

        yield walk


def test_a_lone_tree_with_two_visits(walk):
    rules = Rules(first=4, min_visits=2, dropped=("SIM-1-001", "SIM-1-002", "SIM-1-003"))
    picks = {"stand_plots_practice": ["1"], "stand_noise": "log-normal", "recipe_visits": 2, "recipe_trees": 4}
    alerts = walk(CURVE_PAGES, rules={"practice": rules}, picks=picks, remedies=("drop", "prior", "acceptance"))
    assert any("three visits" in alert for alert in alerts)


def test_more_trees_than_a_grid_holds_under_tight_priors(walk):
    picks = {"stand_species_practice": ["PSME"], "stand_model": "square-root", "noise": "student-t"}
    picks |= {"recovery_model": "hierarchical", "recipe_stalled": True}
    prior_values = {"diameter": 5, "growth_rate": 0.05, "tape_error": 10}
    alerts = walk(
        CURVE_PAGES, rules={"practice": Rules(first=30)}, prior_values=prior_values, picks=picks, focus="SIM-1-004"
    )
    assert any("Only the hierarchical model pools" in alert for alert in alerts)


def test_no_trees_at_all(walk):
    # The later steps choose trees of their own, and step 3 has its own words for this.
    pages = [page for page in CURVE_PAGES[: CURVE_PAGES.index("recovery")] if page != "which-trees"]
    alerts = walk(pages, rules={"practice": Rules(first=1, dropped=("SIM-1-001",))})
    assert sum("No tree is left" in alert for alert in alerts) == len(pages)


def test_an_uncored_tree_in_focus_on_the_ring_pages(walk):
    trees = load_site("practice-rings").trees
    alerts = walk(
        RING_PAGES, focus=trees.index[trees.last_ring.isna()][0], picks={"ring_model": "census", "ring_since": 1900}
    )
    assert any("never cored" in alert for alert in alerts) and any("not in the rings" in alert for alert in alerts)
