from tests.hints import Tries, reasoned, written


def drop_prediction(learner):
    in_the_corner, divergences = learner.read("# of the # divergences")
    assert in_the_corner > divergences / 3
    yield Tries([learner.option("Almost none")])


CASES = {"flat_part": reasoned("Either end"), "what_to_measure": written, "drop_prediction": drop_prediction}
