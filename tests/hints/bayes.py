from tests.hints import Tries, reasoned, written


def upper_rate(learner):
    for _ in learner.every_tree():
        learner.set("Visits seen", learner.visitor.find("Visits seen").proto.max)
        low, high = learner.read("between # and # cm/year")
        yield Tries([high], [low, round((low + high) / 2, 3), round(low - 0.01, 2), round(high + 0.01, 2)])


CASES = {"one_visit": reasoned("Not at all"), "upper_rate": upper_rate, "own_bound": written}
