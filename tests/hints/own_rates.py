from tests.hints import Tries, reasoned


def fastest_tree(learner):
    learner.open_tab("Parameters")
    rates = learner.by_tree("intervals").y.first()
    clearly_less = rates.index[rates < 0.9 * rates.max()]
    yield Tries([learner.option(rates.idxmax())], [learner.option(tree) for tree in clearly_less])


CASES = {"fastest_tree": fastest_tree, "bowed_residuals": reasoned("can bend")}
