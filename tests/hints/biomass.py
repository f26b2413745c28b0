from tests.hints import Tries, numbers, reasoned


def best_improvement(learner):
    fit, equations = numbers(learner.traces("uncertainties")[0]["x"])[:2]
    yield Tries([learner.option("equations" if equations > fit else "diameters")])


def carbon_gain(learner):
    (dry,) = learner.read(r"The biomass changed by \+?# Mg/ha")
    yield Tries([dry / 2, round(dry / 2)], [dry])


CASES = {
    "fading_gain": reasoned("Too high"),
    "best_improvement": best_improvement,
    "carbon_gain": carbon_gain,
    "review_storm": reasoned("killed trees"),
    "review_whole_forest": reasoned("other parts"),
}
