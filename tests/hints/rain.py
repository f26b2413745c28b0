from tests.hints import Tries, numbers, reasoned


def rain_with_trend(learner):
    (trace,) = learner.traces("weather_before_and_after")
    is_clear = numbers(trace["x"])[1] > numbers(trace["error_x"]["arrayminus"])[1]
    yield Tries([learner.option("Yes" if is_clear else "No")])


CASES = {"rain_with_trend": rain_with_trend, "no_clear_effect": reasoned("cannot tell")}
