from tests.hints import reasoned

CASES = {"why_a_model": reasoned("contain errors")}
