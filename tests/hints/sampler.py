import numpy as np

from tests.hints import Tries, numbers, reasoned


def better_run(learner):
    def crossings(run):
        chain = numbers(learner.traces(f"run_{run}")[0]["y"])
        return np.count_nonzero(np.diff(chain > chain.mean()))

    yield Tries([f"Run {max((1, 2), key=crossings)}"])


def review_three_fits(learner):
    rows = learner.table(1).replace(",", "", regex=True).set_index("Fit").astype(float)
    passed = (rows["Divergences"] == 0) & (rows["Lowest ESS"] >= 400) & (rows["Highest R-hat"] <= 1.01)
    yield Tries(list(rows.index[passed]))


CASES = {
    "better_run": better_run,
    "where_moves_fail": reasoned("neck"),
    "read_a_report": reasoned("the cause"),
    "review_lone_chain": reasoned("R-hat"),
    "review_three_fits": review_three_fits,
    "review_more_draws": reasoned("visits"),
}
