"""Files that could be misread with confidence. Each is read rightly, or gets a question."""

import datetime
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import treegrowth as tg
from tests.helpers import SAMPLES
from treegrowth import places
from treegrowth.classroom import transfer
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import Workspace
from treegrowth.data.own import OwnTable
from treegrowth.data.reading.dates import typed_years
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.ring_files import read_rings
from treegrowth.data.reading.tables import read_table
from treegrowth.refusal import Refusal

AWKWARD, PRACTICE = SAMPLES / "awkward", places.WORKSHOP_DATA / "practice-rings"


@pytest.mark.parametrize(
    ("name", "of_rings", "counts", "total"),
    [
        ("two_header_rows.csv", False, (5, 13), 189.0),
        ("rings_one_core_a_row.csv", True, (4, 80), 106.1),
        ("rings_from_r.txt", True, (4, 80), 106.1),
        ("fia_measurement_year.csv", False, (2, 6), 185.42),
    ],
)
def test_counts_and_totals(name, of_rings, counts, total):
    found = tg.check(AWKWARD / name)
    assert (found.of_rings, found.summary[:2], found.summary.total) == (of_rings, counts, pytest.approx(total))


def test_a_unit_that_the_values_contradict_gets_a_question():
    with pytest.raises(Refusal, match=r"implausible.*--units"):
        tg.check(AWKWARD / "rings_in_hundredths.csv")
    assert tg.check(AWKWARD / "rings_in_hundredths.csv", units="0.01mm").summary.total == pytest.approx(106.1)
    found = tg.check(AWKWARD / "forestgeo_in_cm.csv")
    assert found.summary.total == pytest.approx(205.9) and "then alive" not in str(found)


def test_a_blank_tucson_field_moves_no_ring():
    rings = read_rings(File.at(AWKWARD / "tucson_blank_field.rwl")).rings.query("series == 'K1a'").set_index("year")
    assert 2003 not in rings.index and rings.width[2004] == pytest.approx(2)


@pytest.mark.parametrize("name", ["dates_within_the_year.csv", "dates_as_excel_numbers.csv"])
def test_dates_keep_their_fraction(name):
    visits = tg.read(AWKWARD / name).visits
    rates = [np.polyfit(tree.year, tree.diameter, 1)[0] for _, tree in visits.groupby("tree_id")]
    assert rates == pytest.approx([1.0, 0.5, 0.8], abs=0.02)


def test_repeats_are_kept_and_inform_sigma(fitter):
    assert tg.read(AWKWARD / "two_crews.csv").visits.diameter.count() == 8
    rng = np.random.default_rng(0)
    rows = [(f"T{n}", year, 20 + n + 0.3 * (year - 2000)) for n in range(20) for year in (2000, 2010, 2010, 2010)]
    data = pd.DataFrame(rows, columns=["tree", "year", "dbh_cm"])
    data = data.assign(dbh_cm=(data.dbh_cm + rng.normal(0, 0.3, len(data))).round(3), crew=[*"AABC"] * 20)
    # Two dates leave a line no residual, so only the repeats can show σ.
    pooled = data.query("year == 2010").groupby("tree").dbh_cm.var().mean() ** 0.5
    sigma = tg.fit("heterogeneous-linear", data, min_visits=2, chains=2).summary().loc["sigma"]
    assert sigma.q05 < pooled < sigma.q95 and sigma.sd < 0.05


def test_censuses_that_r_saved_are_read_together():
    visits = tg.read([AWKWARD / "census1.rds", AWKWARD / "census2.RData"]).visits.dropna(subset="diameter")
    assert visits.tree_id.tolist() == ["11", "11", "12", "12", "13", "13"]
    assert visits.diameter.tolist() == pytest.approx([12, 13.5, 25, 26.5, 31, 32.5])
    assert visits.year.tolist() == pytest.approx([2005.5, 2010.5] * 3, abs=0.003)


def test_cores_join_on_the_column_that_matches_them():
    folder = AWKWARD / "cores_by_tag"
    site = tg.read(rings=next(folder.glob("*.rwl")), trees=next(folder.glob("*.csv")))
    assert site.pairs.tree_id[["1203A", "1310A", "2044A"]].tolist() == ["1203", "1310", "2044"]
    assert site.trees.cored_diameter["1203"] == 41.2 and site.trees.species.nunique() == 3


def test_a_census_without_plots_keeps_its_uncored_trees_and_one_of_strangers_is_refused():
    census, files = (
        pd.read_csv(PRACTICE / "census.csv"),
        {"rings": PRACTICE / "cores.rwl", "trees": PRACTICE / "trees.csv"},
    )
    whole, without = (tg.read(each, **files).trees for each in (census, census.drop(columns="site")))
    assert whole["plot"].equals(without["plot"]) and whole.last_ring.isna().any()
    with pytest.raises(Refusal, match="No cored tree is in the censuses"):
        tg.read(census.assign(ID="X" + census.ID), **files)


def test_values_that_are_no_diameters_are_refused_until_the_user_vouches_for_them():
    rng = np.random.default_rng(0)
    long = pd.DataFrame([(f"T{n}", year) for n in range(8) for year in range(2000, 2010)], columns=["tree", "year"])
    for values, cause in (
        (rng.lognormal(0.5, 0.5, 80), "ring widths"),
        (rng.integers(1, 5, 80), "classes or codes"),
        (300 + np.arange(80), "units"),
    ):
        with pytest.raises(Refusal, match=cause):
            tg.read(long.assign(dbh_cm=values))
        assert len(tg.read(long.assign(dbh_cm=values), trust_reading=True).visits) == 80


def test_years_may_be_typed_with_anything_between_them():
    assert {typed_years(text) for text in ("2008-2012", "2008, 2012", "2008;2012", "2008 and 2012")} == {(2008, 2012)}
    with pytest.raises(Refusal, match="four digits"):
        typed_years("08, 12")


def known_stand(seed):
    rng = np.random.default_rng(seed)
    days = [
        datetime.date(year, rng.integers(1, 13), rng.integers(13, 29))
        for year in sorted(rng.choice(range(1990, 2020, 2), 3, False))
    ]
    sizes = (rng.uniform(10, 60, (9, 1)) + np.cumsum(rng.uniform(0.3, 2, (9, 3)), axis=1)).round(1)
    return days, pd.DataFrame(sizes, [f"T{n}" for n in range(9)])


def long_table(days, sizes, written):
    return pd.DataFrame(
        [(tree, written(day), sizes.loc[tree, n]) for tree in sizes.index for n, day in enumerate(days)],
        columns=["tree", "date", "dbh_cm"],
    )


def by_r(table):
    rows = [
        " ".join([f'"{n}"', *(f'"{cell}"' if isinstance(cell, str) else str(cell) for cell in row)])
        for n, row in enumerate(table.to_numpy(), 1)
    ]
    return "\n".join([" ".join(f'"{name}"' for name in table), *rows])


def two_headers(days, sizes):
    top = "," + "".join(f"{day.year},," for day in days)[:-1]
    rows = [
        ",".join([tree, *(f"{size},{n % 3 + 1}" for size in row)]) for n, (tree, row) in enumerate(sizes.iterrows())
    ]
    return ["\n".join([top, "tree" + ",dbh (cm),decay" * len(days), *rows])]


def dated_by(written):
    return lambda days, sizes: [long_table(days, sizes, written).to_csv(index=False)]


SHAPES = {
    "iso": dated_by(str),
    "day first": dated_by("{:%d/%m/%Y}".format),
    "month first": dated_by("{:%m/%d/%Y}".format),
    "month by name": dated_by("{:%d-%b-%y}".format),
    "excel": dated_by(lambda day: (day - datetime.date(1899, 12, 30)).days),
    "write.table": lambda days, sizes: [by_r(long_table(days, sizes, str))],
    "a file a census": lambda days, sizes: [
        part.to_csv(index=False) for _, part in long_table(days, sizes, str).groupby("date")
    ],
    "dates beside": lambda days, sizes: [
        sizes.rename(columns=lambda n: f"dbh{n + 1}_cm")
        .assign(**{f"date{n + 1}": str(day) for n, day in enumerate(days)})
        .to_csv(index_label="tree")
    ],
    "two headers": two_headers,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_known_stand_is_read_back_from_each_shape(shape, tmp_path):
    for seed in range(6):
        days, sizes = known_stand(seed)
        texts = SHAPES[shape](days, sizes)
        paths = [tmp_path / f"part{n}.txt" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        visits = tg.read(paths, quiet=True).visits
        years = [
            day.year + (shape != "two headers") * (day - day.replace(month=1, day=1)).days / 365.25 for day in days
        ]
        assert visits.tree_id.tolist() == list(sizes.index.repeat(3))
        assert visits.diameter.tolist() == sizes.to_numpy().ravel().tolist()
        assert visits.year.tolist() == pytest.approx(years * len(sizes), abs=0.003)


@pytest.mark.parametrize("seed", range(6))
def test_known_rings_are_read_back_upright_sideways_and_from_r(seed):
    rng = np.random.default_rng(seed)
    widths = pd.DataFrame(rng.lognormal(0, 0.5, (30, 4)).round(2), range(1981, 2011), ["A1a", "A1b", "A2a", "A3a"])
    widths.iloc[: rng.integers(1, 9), 2] = np.nan
    texts = widths.to_csv(index_label="year"), widths.T.to_csv(), widths.to_csv(sep=" ", index_label=False, na_rep="NA")
    for text in texts:
        rings = read_rings(File("rings.txt", text.encode())).rings
        assert rings.pivot(index="year", columns="series", values="width").to_numpy() == pytest.approx(
            widths.to_numpy(), nan_ok=True
        )


def test_the_owner_of_an_earlier_upload_is_told_what_is_read_differently(tmp_path):
    old = transfer.read_work((SAMPLES / "work_format_1.json").read_bytes())
    file = File.at(AWKWARD / "dates_within_the_year.csv")
    dated = old.choices.own_stand.replace(table=OwnTable.of([file], propose(read_table(file)).replace(units="cm")))
    with closing(LearnerStore(tmp_path / "records")) as store:
        store.begin("browser", old.choices.replace(own_stand=dated, own_site=None), {file.digest: file.content})
        workspace = Workspace("browser", store, None, None)
        (change,) = workspace.reading_changes()
        assert "Dates now keep their day and month" in change
        workspace.change(lambda choices: choices.replace(unchecked_uploads=False))
        assert not workspace.reading_changes()


def test_two_header_rows_survive_an_empty_row_and_odd_spaces(tmp_path):
    text = (AWKWARD / "two_header_rows.csv").read_text("utf-8")
    top, second, rest = text.split("\n", 2)
    for changed in (f"{top}\n\n{second}\n{rest}", "\n".join([top, second.replace(" ", "\xa0", 1), rest])):
        (tmp_path / "changed.csv").write_text(changed, "utf-8")
        assert tg.check(tmp_path / "changed.csv").summary == tg.check(AWKWARD / "two_header_rows.csv").summary


def test_one_canopy_class_may_have_two_spellings():
    rows = [
        (n, year, 10 + n + year / 1e4, word)
        for n, word in enumerate(["sub-canopy", "Sub-canopy", "subcanopy"])
        for year in (2000, 2005)
    ]
    assert set(tg.read(pd.DataFrame(rows, columns=["tree", "year", "dbh_cm", "canopy"])).visits.canopy) == {
        "sub-canopy"
    }
