from tests.hints import Tries, reasoned


def sloping_residuals(learner):
    _, residuals = learner.points("linear_one_residual", "Residuals")
    climb = residuals[-1] - residuals[0]
    yield Tries([learner.option("Faster" if climb > 1 else "Slower" if climb < -1 else "Close")])


CASES = {"clean_sampler": reasoned("poor model"), "sloping_residuals": sloping_residuals}
