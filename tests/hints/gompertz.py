from tests.hints import Tries, reasoned


def lowest_ess(learner):
    ess = learner.by_tree("ess").y.first()
    clearly_more = ess.index[ess > 1.1 * ess.min()]
    yield Tries([learner.option(ess.idxmin())], [learner.option(tree) for tree in clearly_more])


CASES = {"lowest_ess": lowest_ess, "hardest_tree": reasoned("hardly changes")}
