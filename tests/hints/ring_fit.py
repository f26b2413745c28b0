from tests.hints import Tries, reasoned


def largest_variance(learner):
    learner.open_tab("Where the variance lies")
    shares, _ = learner.points("variance", "")
    yield Tries([learner.option(["Which tree", "Which year", "own ups", "Which side"][shares.argmax()])])


CASES = {"largest_variance": largest_variance, "ribbon_width": reasoned("first year")}
