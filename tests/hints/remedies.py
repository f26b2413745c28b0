from tests.hints import reasoned, written

CASES = {"which_remedy": reasoned("better prior"), "defend_remedy": written}
