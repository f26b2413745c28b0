"""Tables whose separator is easy to mistake."""

import pytest

from treegrowth.data.reading.files import File
from treegrowth.data.reading.ring_files import read_rings
from treegrowth.data.reading.tables import read_table


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("Plot 3, north, 2020\nMeasured by A, B\ntag;year;dbh\n1;2000;3,5\n", ["1", "2000", "3,5"]),
        ("year;width, mm\n2000;1,2\n2001;1,3\n", ["2001", "1,3"]),
        ("tag;dbh 2000, cm;dbh 2005, cm\n1;3,5;4,5\n2;3,6;4,6\n", ["2", "3,6", "4,6"]),
        ("tag,year,dbh,codes\n1,2000,3,A|B|C|D|E\n2,2000,4,A|B|C|D|E\n", ["2", "2000", "4", "A|B|C|D|E"]),
        ("puu\tvuosi\tläpimitta\n1\t2000\t3,5\n", ["1", "2000", "3,5"]),
    ],
)
def test_marks_in_titles_headers_and_cells_are_not_taken_for_the_separator(text, last_row):
    assert read_table(File("trees.csv", text.encode())).cells.iloc[-1].tolist() == last_row


def test_a_width_may_have_its_unit_beside_it_but_no_other():
    file = File("rings.csv", b"series,year,width_mm\nA,2000,1.42 mm\nA,2001,0.1 cm\nA,2002,1.1")
    assert read_rings(file).rings.width.tolist() == [1.42, 1.1]
