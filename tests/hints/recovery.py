from tests.hints import Tries, reasoned


def expected_misses(learner):
    (total,) = learner.read("each of # trees")
    yield Tries([total / 10], [0, 0.9 * total])


CASES = {"expected_misses": expected_misses, "fewer_visits": reasoned("get wider"), "careless_crew": reasoned("Below")}
