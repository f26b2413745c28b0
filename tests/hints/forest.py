import numpy as np

from tests.hints import Tries, numbers


def shrinking(learner):
    lines = [numbers(trace["y"]) for trace in learner.traces("record_grid") if trace["mode"] == "lines"]
    share = np.mean(np.concatenate([np.diff(line) for line in lines]) < 0)
    yield Tries(
        [learner.option("Never" if share == 0 else "Less" if share < 0.01 else "few" if share <= 0.1 else "More")]
    )


def most_grown(learner):
    heights = learner.by_tree("record_grid").y
    gains = heights.last() - heights.first()
    clearly_less = gains.index[gains < 0.9 * gains.max()]
    yield Tries([learner.option(gains.idxmax())], [learner.option(tree) for tree in clearly_less])


CASES = {"shrinking": shrinking, "most_grown": most_grown}
