from tests.hints import reasoned

CASES = {"drift_and_bands": reasoned("wider"), "forecast_of_the_stand": reasoned("no tree will die")}
