from tests.hints import Tries, written


def drop_prediction(learner):
    # The page opens on the tree in whose plot the divergences gather. Each other tree would cost a fit.
    labels = (getattr(widget.proto, "label", "") for widget in learner.visitor.widgets)
    learner.set(next(label for label in labels if label.endswith("and refit")))
    yield Tries([learner.option("Most will go")])


CASES = {"drop_prediction": drop_prediction, "what_to_measure": written}
