from tests.hints import Tries, reasoned


def surer_record(learner):
    rings, censuses = ([float(cell.split()[0]) for cell in learner.table().iloc[row, 1:]] for row in (0, 1))
    increment, diameter = (ours < theirs for ours, theirs in zip(rings, censuses, strict=True))
    yield Tries([learner.option([["neither", "diameter"], ["increment", "both"]][increment][diameter])])


CASES = {"surer_record": surer_record, "uncored_years": reasoned("good and bad years")}
