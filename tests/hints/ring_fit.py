from tests.hints import reasoned

CASES = {
    "expected_inside": reasoned("90"),
    "smaller_in_the_past": reasoned("The tape"),
    "factor_without_censuses": reasoned("Nothing"),
}
