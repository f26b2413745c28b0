from tests.hints import reasoned

CASES = {"step_limit": reasoned("narrowest"), "small_jumps": reasoned("all alike")}
