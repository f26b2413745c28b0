from tests.hints import Tries, reasoned


def six_visits(learner):
    learner.set("rule_min_visits", 6)
    (remaining,) = learner.read("# trees and")
    learner.set("rule_min_visits", 4)
    yield Tries([remaining], [remaining + 1, remaining - 1])


CASES = {"survivors": reasoned("died early"), "six_visits": six_visits}
