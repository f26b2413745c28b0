from tests.hints import Tries, numbers


def ring_to_diameter(learner):
    yield Tries([(2 + 2) / 10], [2 / 10, 2 + 2])


def fading(learner):
    trees = {trace["name"]: len(numbers(trace["x"])) for trace in learner.traces("cored") if trace.get("customdata")}
    share = trees["Cored"] / sum(trees.values())
    yield Tries([learner.option("Under" if share < 1 / 3 else "half" if share <= 2 / 3 else "Over")])


CASES = {"ring_to_diameter": ring_to_diameter, "fading": fading}
