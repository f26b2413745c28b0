from tests.hints import Tries, reasoned


def worst_reading(learner):
    table = learner.table()
    sizes = table["Residual (cm)"].astype(float).abs().groupby(table["Tree"].str.replace("\\", "")).max()
    yield Tries(list(sizes.index[sizes == sizes.max()]), list(sizes.index[sizes < sizes.max()]))


CASES = {"worst_reading": worst_reading, "student_scale": reasoned("Not by itself")}
