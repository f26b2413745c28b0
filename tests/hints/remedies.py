from tests.hints import Tries, reasoned, written


def share_of_jumps(learner):
    (rise,), (rate,) = (
        learner.read("size of the rise, is very probably below #"),
        learner.read("middle of the rise, is very probably below #"),
    )
    assert rise > 2 * 2 and rate > 1
    yield Tries([learner.option("From 2%")])


def working_harder(learner):
    assert "fit still fails its checks" in learner.page.text
    yield Tries([learner.option("Neither")])


def review_problem_tree(learner):
    spans = learner.by_tree("review_trees").y.agg(lambda diameters: diameters.max() - diameters.min())
    flattest, *others = map(learner.option, spans.sort_values().index)
    yield Tries([flattest], others)


CASES = {
    "share_of_jumps": share_of_jumps,
    "working_harder": working_harder,
    "defend_remedy": written,
    "review_problem_tree": review_problem_tree,
    "review_next_step": reasoned("revise the priors"),
    "review_two_checks": reasoned("growth curve"),
}
