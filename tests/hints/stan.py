from tests.hints import Tries, reasoned


def scale_of_prior(learner):
    (for_sigma,), (for_beta,) = learner.read("plausible value ÷ #"), learner.read("divide the limit by #")
    yield Tries([round(100 / for_sigma), round(100 / for_sigma, 1)], [round(100 / for_beta), 100 * for_sigma])


CASES = {"probability_from_draws": reasoned("25%"), "which_block": reasoned("model"), "scale_of_prior": scale_of_prior}
