from tests.hints import Tries, numbers, reasoned


def forecast_distance(learner):
    seen, hidden = (numbers(trace["x"]).min() for trace in learner.traces("forecasts"))
    assert hidden > 1.5 * seen
    yield Tries([learner.option("larger")])


CASES = {
    "forecast_distance": forecast_distance,
    "overconfident": reasoned("too narrow"),
    "narrow_band": reasoned("cannot tell"),
    "most_sensitive": reasoned("future"),
}
