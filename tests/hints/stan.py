from tests.hints import Tries, reasoned


def draws_below(learner):
    (draws,) = learner.read("of the # draws")
    yield Tries([round(draws / 20), round(draws / 20, -2)], [round(draws / 10), round(draws / 40)])


CASES = {"which_block": reasoned("model"), "draws_below": draws_below}
