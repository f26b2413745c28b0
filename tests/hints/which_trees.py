import re

from tests.hints import Tries, reasoned
from treegrowth.words import listed


def oaks_kept(learner):
    rows = re.findall(r"^\| ([A-Z]) \|(.*)$", learner.page.text, re.M)
    yield Tries([learner.option(listed([oak for oak, cells in rows if len(re.findall(r"\d+\.\d", cells)) >= 4]))])


CASES = {
    "survivors": reasoned("too high"),
    "oaks_kept": oaks_kept,
    "oak_shrinks": reasoned("Keep it"),
    "oak_claim": reasoned("lived through"),
}
