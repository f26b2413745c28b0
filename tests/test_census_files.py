"""Tables of repeat diameters, as people save them."""

import csv
import datetime
import io
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import field_files
from tests.helpers import run_here, workbook
from treegrowth import places
from treegrowth.data.reading.census import read_census
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.tables import read_table
from treegrowth.refusal import Refusal


def read(content, **layout):
    table = read_table(File("trees.csv", content.encode() if isinstance(content, str) else content))
    return read_census(table, propose(table).replace(**layout))


def readings(census):
    return sorted(census.visits.dropna(subset="diameter")[["tree_id", "year", "diameter"]].itertuples(False, None))


def findings(census):
    return {(finding.what, finding.rows) for finding in census.findings}


@pytest.mark.parametrize(("name", "expected"), (field_files.CENSUSES | field_files.RINGS).items())
def test_real_files_read_to_their_known_values(field_folder, capsys, name, expected):
    run_here("inspect", field_folder / name, "--json", *(["--years", "2008,2012"] if "brazil" in name else []))
    found = json.loads(capsys.readouterr().out)
    figures = [found[key] for key in ("series", "observations", "first_year", "last_year", "total")]
    assert figures == pytest.approx(expected, abs=0.001)
    assert ("overlapping" in str(found["notes"])) == ("viet" in name)
    assert ("Moved measuring height" in str(found["notes"])) == ("luquillo" in name or "fia" in name)


_IDS = st.sampled_from(["007", "7", "=1+1", "**a**", "<b>x</b>", "NA", "a,b", "a;b", "Ødegård", "#3", "1e3"])
_READINGS = st.dictionaries(st.tuples(_IDS, st.integers(1990, 2020)), st.integers(1, 980), min_size=1, max_size=12)
_DATES = ("%Y", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT%H:%M")


@settings(max_examples=50)
@given(
    truth=_READINGS,
    wide=st.booleans(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    date=st.sampled_from(_DATES),
    saved_as=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "xlsx"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    top=st.sampled_from(
        [[], [["Plot 3, remeasured"]], [["# Kept by the crew, with care"], []], [["Site", "North"], []]]
    ),
    random=st.randoms(use_true_random=False),
)
def test_however_a_table_is_saved_it_reads_the_same(
    truth, wide, separator, decimal, case, date, saved_as, newline, top, random
):
    def size(key):
        return f"{truth[key] / 10}".replace(".", decimal) if key in truth else ""

    if wide:
        years = sorted({year for _, year in truth} | {1985, 1986}, reverse=True)
        header = ["tree id", "notes", *(f"dbh {year} (cm)" for year in years)]
        rows = [[tree, "tag #3, é", *(size((tree, year)) for year in years)] for tree in sorted({t for t, _ in truth})]
    else:
        header = ["tree id", "date", "dbh (cm)", "notes"]
        rows = [[t, datetime.date(y, 7, 4).strftime(date), size((t, y)), "tag #3, é"] for t, y in truth]
    rows += [[], [""] * len(header)]
    random.shuffle(rows)
    rows = [*top, list(map(case, header)), *rows]
    csv.writer(text := io.StringIO(newline=""), delimiter=separator, lineterminator=newline).writerows(rows)
    census = read(workbook(rows) if saved_as == "xlsx" else text.getvalue().encode(saved_as))
    assert all(round(year % 1, 1) in (0, 0.5) for year in census.visits.year)
    assert [(tree, year // 1, size) for tree, year, size in readings(census)] == sorted(
        (tree, year, tenths / 10) for (tree, year), tenths in truth.items()
    )
    assert set(census.visits.notes) == {"tag #3, é"}


def test_the_order_of_rows_decides_nothing():
    rows = ["10,2000,5", "9,2005,7", "9,2000,6", "10,2005,8", "10,2005,9"]
    one, other = (read("\n".join(["tag,year,dbh_cm", *each])).visits for each in (rows, rows[::-1]))
    assert one.equals(other) and list(one.tree_id.unique()) == ["9", "10"]


def test_the_data_check_names_each_fault_with_its_rows():
    census = read(
        """A title

tag,year,dbh_cm,status,hom
a,2000,10,alive,1.3
a,2005,too short,alive,1.3
a,2010,-999,alive,1.3
a,2015,5005,alive,1.3
b,2000,20,alive,1.3
b,2005,21,alive,1.3
b,2005,29,alive,1.3
c,2000,30,dead,1.3
c,2005,31,alive,1.3
d,2000,12,alive,1.3
d,2005,120,alive,1.3
e,2000,50,alive,1.3
e,2005,45,alive,2.5
e,2010,46,alive,2.5
,2000,7,alive,1.3
f,soon,7,alive,1.3
"""
        + "".join(f"g{n},{2000 + 5 * t},{10 + t},alive,1.3\n" for n in range(5) for t in range(2))
    )
    assert findings(census) == {
        ("Text in a diameter cell", (5,)),
        ("Missing-value code, or no possible diameter", (6, 7)),
        ("Repeated tree and year, with different diameters", (9, 10)),
        ("Dead stem with a diameter", (11,)),
        ("Dead, then alive", (12,)),
        ("Implausible jump", (14,)),
        ("Moved measuring height", (15,)),
        ("No tree id", (18,)),
        ("No year or date", (19,)),
        ("Trees with no diameter at any visit", (19,)),
    }
    kept = [reading for reading in readings(census) if reading[0] in "abe"]
    assert kept == [("a", 2000, 10), ("b", 2000, 20), ("e", 2005, 45), ("e", 2010, 46)]


@pytest.mark.parametrize(
    ("text", "layout", "expected"),
    [
        ("tag,year,dbh_mm\na,2000,990\na,2005,999", {}, [("a", 2000, 99), ("a", 2005, 99.9)]),
        ("tag,year,DBH (in)\na,2000,10", {}, [("a", 2000, 25.4)]),
        ("tag,year,gbh_cm\na,2000,31.41592654", {}, [("a", 2000, 10)]),
        ("tag,year,dbh\n,,mm\na,2000,55", {}, [("a", 2000, 5.5)]),
        ("tag,date,dbh_cm\na,98-07-04,5\na,05-07-04,6", {}, [("a", 1998.5041, 5), ("a", 2005.5041, 6)]),
        ("tag,census,dbh_cm\na,2,11\na,1,10", {"years": (2000, 2004)}, [("a", 2000, 10), ("a", 2004, 11)]),
        (
            "plot,tree,year,dbh_cm\nN,1,2000,5\nS,1,2001,50\nN,2,2000,\nS,2,2001,",
            {},
            [("N-1", 2000, 5), ("S-1", 2001, 50)],
        ),
        (
            "tag;year;dbh_mm\na;2000;1,204.5\nb;2000;1.204,5\nc;2000;1 204",
            {},
            [("a", 2000, 120.45), ("b", 2000, 120.45), ("c", 2000, 120.4)],
        ),
        ("tag,stem,year,dbh_cm\n1,a,2000,5\n1,b,2000,6", {}, [("1-a", 2000, 5), ("1-b", 2000, 6)]),
        ("id,ht2000,dbh2000,ht2005,dbh2005\na,30,5,31,6", {"units": "cm"}, [("a", 2000, 5), ("a", 2005, 6)]),
        ("id,X1999,X2004\na,5,DEAD - 6\nTotal,5,", {"units": "cm"}, [("a", 1999, 5)]),
    ],
)
def test_kinds_of_layout(text, layout, expected):
    assert readings(read(text, **layout)) == [(tree, year, pytest.approx(size)) for tree, year, size in expected]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("TREEID,YEAR\na,2000\n", "which columns hold the diameters"),
        ("TREEID,YEAR,DBH\na,2000,-999\n", "Missing-value code.* row 2"),
        ("TREEID,YEAR,DBH\n", "no rows"),
        ("", "holds no table"),
        ("tag,year,dbh\na,2000,10\n", "the units"),
        ("tag,DBH 01,DBH 02\na,10,11\n", "the years of the 2 censuses"),
        ("tag,census,dbh_cm\na,Census 01,10\n", "the years of the 1 censuses"),
        ("tag,dbh01,dbh02\na,10,11\n", "the years of the 2 censuses"),
        ("tag,dbh2000_cm,dbh2005_mm\na,10,110\n", "mixes cm and mm"),
        ('tag,year,dbh_mm\na,2000,"1,204"\nb,2000,950\n', "row 2 .* decimals or thousands"),
        ("tag;year;dbh_mm\na;2000;1.204\nb;2000;95,5\n", "row 2 .* decimals or thousands"),
        ("tag,year,dbh_cm\na,2000,10,5\n", "Row 2 .* more cells"),
        ('tag,year,dbh_cm\na,2000,"10\nb,2000,11\n', "Row 2 .* stray quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "neither text nor"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_an_ambiguous_or_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


def repacked(change):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["tag", "year", "dbh_cm"], ["a", 2000, 5]]))) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet2.xml") else old.read(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"a" * (21 << 20), "limit of 20 MB"),
        (lambda: "tag,year,dbh\n" + "a,2000,5\n" * 500_100, "limit of 500,000 rows"),
        (lambda: repacked(lambda sheet: sheet + b" " * (151 << 20)), "unpacks to more than"),
        (lambda: repacked(lambda sheet: sheet.replace(b'r="C2"', b'r="ZZ400000"')), "limit of 10,000,000 cells"),
    ],
)
def test_a_file_past_a_limit_is_refused(make, cause):
    with pytest.raises(Refusal, match=cause):
        read(make())


def test_a_workbook_with_two_tables_asks_which_but_ignores_a_sheet_of_notes():
    table = [["tag", "year", "dbh_cm"], ["a", datetime.datetime(2000, 5, 1), 5.0]]
    assert readings(read(workbook([["Read me", "first"], ["Crew", "three"]], table))) == [("a", 2000.3306, 5)]
    with pytest.raises(Refusal, match="which sheet"):
        read(workbook(table, table))


def test_the_command_assumes_centimetres_only_aloud_and_only_if_plausible(tmp_path, capsys):
    (file := tmp_path / "trees.csv").write_text("tag,year,dbh\na,2000,21.5\n")
    run_here("inspect", file)
    assert "cm is assumed" in capsys.readouterr().out
    file.write_text("Marke,year,dbh\na,2000,215\n")
    with pytest.raises(SystemExit, match="--units"):
        run_here("inspect", file, "--id", "marke")
    run_here("inspect", file, "--id", "marke", "--units", "mm", "--json")
    assert json.loads(capsys.readouterr().out)["total"] == 21.5


def test_the_two_templates_hold_the_same_trees():
    long, wide = (
        read((places.WORKSHOP_DATA / "templates" / f"diameters-{k}.csv").read_bytes()) for k in ("long", "wide")
    )
    pd.testing.assert_frame_equal(long.visits.drop(columns="notes"), wide.visits.drop(columns="notes"))
    assert len(readings(long)) == 5 and list(long.visits.vigor).count("dead") == 1
