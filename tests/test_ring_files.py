"""Ring widths in their formats, and joining cores to trees."""

import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treegrowth.data.joining import join
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.ring_files import read_rings
from treegrowth.data.reading.tables import read_table
from treegrowth.data.reading.tree_table import read_trees
from treegrowth.refusal import Refusal

SERIES = st.dictionaries(
    st.from_regex(r"[A-Z0-9]{1,8}", fullmatch=True),
    st.tuples(st.integers(-900, 2000), st.lists(st.integers(0, 9000), min_size=1, max_size=35)),
    min_size=1,
    max_size=4,
)


def tucson_lines(series, mark):
    for name, (first, widths) in series.items():
        values = pd.Series([*widths, mark], range(first, first + len(widths) + 1))
        for _, decade in values.groupby(values.index // 10):
            yield f"{name:<8}{decade.index[0]:>4}" + "".join(f"{value:>6}" for value in decade)


def read(text, name="cores.rwl"):
    return read_rings(File(name, text.encode()))


def rings(text, name="cores.rwl"):
    return sorted(read(text, name).rings[["series", "year", "width"]].itertuples(False, None))


def expected(series, per_mm):
    rows = sorted((name, year, w) for name, (first, ws) in series.items() for year, w in enumerate(ws, first))
    return [(name, year, pytest.approx(width / per_mm)) for name, year, width in rows]


@given(SERIES, st.sampled_from([(999, 100), (-9999, 1000)]), st.booleans(), st.randoms(use_true_random=False))
def test_tucson_series_read_back_as_written_in_any_order(series, units, shuffled, order):
    series = {name: (first, [w - (w == units[0]) for w in widths]) for name, (first, widths) in series.items()}
    lines = list(tucson_lines(series, units[0]))
    if shuffled:
        order.shuffle(lines)
    assert rings("\r\n".join(["SITE   1 A header line", *lines, ""])) == expected(series, units[1])


@given(SERIES, st.booleans(), st.sampled_from([(",", "."), (";", ","), ("\t", ".")]))
def test_a_long_or_a_wide_table_of_widths_reads_back_as_written(series, wide, marks):
    series = {f"S{name}X": values for name, values in series.items()}
    table = pd.DataFrame(expected(series, 1000), columns=["series", "Year", "width_mm"])
    table["width_mm"] = [width.expected for width in table.width_mm]
    table = table.pivot(index="Year", columns="series", values="width_mm").reset_index() if wide else table
    assert rings(table.to_csv(index=False, sep=marks[0], decimal=marks[1]), "cores.csv") == expected(series, 1000)


@pytest.mark.parametrize(
    ("text", "widths"),
    [
        ("A       1998   100   999\nA       2000   120 -9999", [0.1, 0.999, 0.12]),
        ("A       1998   100  -999\nA       2000   120   999     0     0     0", [1, 1.2]),
        ("A       1998   100 -9999 -9999 -9999\n\x1a", [0.1]),
        ("A       1997   100   999   110\nA       2000   999", [1, 1.1]),
        ("A       1950   100   999\nA       1990   120   999", [1, 1.2]),
        ("LONGNAME12A 1998 100 110\nLONGNAME12A\t2000\t999", [1, 1.1]),
        ("A1 1998 1234 456\nA1 2000 -9999", [1.234, 0.456]),
        ("ABC01A -1002   100   110\nABC01A -1000   999", [1, 1.1]),
        ("# comment\nA       1990" + "   100" * 10 + "  SITE\nA       2000   999", [1] * 10),
    ],
)
def test_quirks_of_tucson_files(text, widths):
    found = rings(text)
    assert [width for *_, width in found] == pytest.approx(widths) and len({name for name, *_ in found}) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no ring widths"),
        ("A       1990   100   120\n", "without a closing"),
        ("A       1990   100\nA  oops\n", "Line 2"),
        ("A       1990   1O0   120\nA       2000   100   999\n", "Line 1"),
    ],
)
def test_a_broken_tucson_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def test_a_mangled_tucson_file_is_read_or_refused_and_never_crashes():
    rng, outcomes = random.Random(0), set()
    whole = "\n".join(tucson_lines({"A1": (1985, range(100, 125)), "ABCDEFGH": (-12, range(900, 915))}, 999)).encode()
    for _ in range(400):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(content))
            content[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(
                [b"", b" ", b"-", b"9", b"\n", b"\0", b"\xff", b"999"]
            )
        try:
            outcomes.add(read_rings(File("cores.rwl", bytes(content))).rings.width.between(0, 1000).all())
        except Refusal as refusal:
            outcomes.add("\n" not in str(refusal) and "refused")
    assert outcomes == {True, "refused"}


def joined(names, table):
    trees = table and read_table(File("trees.csv", table.encode()))
    cores = read("\n".join(tucson_lines(dict.fromkeys(names, (2000, [100, 150])), 999)))
    return join([cores], trees and read_trees(trees, propose(trees, with_years=False)), None)


def test_a_core_belongs_to_the_longest_id_that_it_starts_with():
    site = joined(["T1A", "T1B", "T11A", "t2n", "OTHER9A"], "tree,dbh_cm\nT1,10\nT11,20\nT2,30\nT3,40")
    assert site.rings.groupby("tree_id").core.nunique().to_dict() == {"T1": 2, "T11": 1, "T2": 1}
    assert [(finding.what, finding.examples) for finding in site.findings] == [
        ("Cores with no tree", ("OTHER9A",)),
        ("Trees with no core and no census", ("T3",)),
    ]
    assert tuple(site.readings.iloc[0]) == ("T1", 2001, 10, True)


def test_a_table_may_name_each_core_and_without_a_table_diameters_come_from_the_rings():
    assert set(joined(["X", "Y"], "series,tree,dbh_cm\nX,oak,10\nY,oak,10").rings.tree_id) == {"oak"}
    assert joined(["T1A", "T1B", "T2A"], None).trees.cored_diameter.to_dict() == {"T1": 0.5, "T2": 0.5}
    with pytest.raises(Refusal, match="No core belongs to a tree"):
        joined(["X1"], "tree,dbh_cm\noak,10")
