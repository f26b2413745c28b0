from tests.hints import Tries, reasoned, written


def carbon_now(learner):
    dry = learner.points("stand", "Rings and censuses")[1][-1]
    learner.set("Weigh", "Carbon")
    carbon = learner.points("stand", "Rings and censuses")[1][-1]
    yield Tries([round(carbon), round(carbon, -1)], [round(dry)])


CASES = {"carbon_now": carbon_now, "fading_gain": reasoned("Overstate"), "what_is_left_out": written}
