from tests.hints import reasoned

CASES = {"best_model": reasoned("forecasts hidden"), "narrow_band": reasoned("assumes the most")}
