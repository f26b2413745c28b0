from tests.hints import Tries


def bent_residuals(learner):
    _, residuals = learner.points("linear_one_residual", "Residuals")
    middle = residuals[len(residuals) // 2]
    late_less_early = (residuals[-1] - middle) - (middle - residuals[0])
    yield Tries(
        [learner.option("increased" if late_less_early > 1 else "decreased" if late_less_early < -1 else "steady")]
    )


def fastest_tree(learner):
    rates = learner.by_tree("intervals").y.first()
    clearly_less = rates.index[rates < 0.9 * rates.max()]
    yield Tries([learner.option(rates.idxmax())], [learner.option(tree) for tree in clearly_less])


CASES = {"bent_residuals": bent_residuals, "fastest_tree": fastest_tree}
