from tests.hints import Tries, reasoned, written


def drop_prediction(learner):
    in_the_corner, divergences = learner.read("# of the # divergences")
    assert in_the_corner > divergences / 3
    learner.set(next(widget.key for widget in learner.visitor.widgets if widget.key.startswith("go_on_")))
    yield Tries([learner.option("Almost none")])


CASES = {"flat_part": reasoned("Either end"), "what_to_measure": written, "drop_prediction": drop_prediction}
