from tests.hints import Tries, numbers, reasoned


def forecast_distance(learner):
    seen, hidden = (numbers(trace["x"])[0] for trace in learner.traces("forecasts"))
    yield Tries([learner.option("three" if hidden >= 3 * seen else "twice" if round(hidden / seen) > 1 else "same")])


CASES = {
    "forecast_distance": forecast_distance,
    "too_cautious": reasoned("too wide"),
    "narrow_band": reasoned("cannot tell"),
    "most_sensitive": reasoned("future"),
}
