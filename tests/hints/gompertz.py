from tests.hints import reasoned

CASES = {"hardest_tree": reasoned("hardly grew"), "colleagues_checks": reasoned("for longer")}
