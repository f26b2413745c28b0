from tests.hints import Tries, reasoned, written


def draws_of_best(learner):
    for _ in learner.every_tree():
        largest = learner.table().Posterior.astype(float).max()
        yield Tries([round(1000 * largest)], [200, round(100 * largest)])


CASES = {
    "draws_of_best": draws_of_best,
    "one_visit": reasoned("the same"),
    "above_interval": reasoned("5%"),
    "surprising_growth": written,
}
