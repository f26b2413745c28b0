from tests.hints import reasoned

CASES = {"shrinking": reasoned("Slow-growing"), "late_records": reasoned("too small")}
