from tests.hints import reasoned

CASES = {"who_borrows": reasoned("short records"), "association": reasoned("cannot tell")}
