from tests.hints import Tries, reasoned


def expected_misses(learner):
    (total,) = learner.read("all # parameters")
    yield Tries([total / 10, round(total / 10)], [0, round(total / 20), round(0.9 * total)])


CASES = {"expected_misses": expected_misses, "fewer_visits": reasoned("get wider")}
