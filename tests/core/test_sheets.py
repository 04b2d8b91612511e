"""Text files and workbooks as rows of text."""

import datetime
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.importing import saved, workbook

from puzzlebox.core.stimuli.sheets.number_formats import as_shown
from puzzlebox.core.stimuli.sheets.reading import Reading, read_book
from puzzlebox.core.stimuli.sheets.records import heading_row_of, records_of
from puzzlebox.models.base.errors import PuzzleboxError

HEADINGS = ["Phase", "Trial prompt", "Option 1", "corrAns"]
CELLS = st.text('ab é大7,;|"\t\n=-', min_size=1, max_size=8).map(str.strip).filter(bool)
TABLES = st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=6)
MOMENT = datetime.datetime(2024, 3, 1, 14, 5, 9)


def read(path, **reading):
    [sheet] = read_book(path, Reading(**reading)).sheets
    records = records_of(sheet, heading_row_of(sheet))
    return [list(records.headings.values()), *(list(cells.values()) for _, cells in records.rows)]


@given(
    TABLES,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([0, 1]),
    st.sampled_from([[], [["Pilot study"], []]]),
    st.sampled_from([[], [""], ["", ""]]),
    st.sampled_from([[], [[]], [["", "", "", ""]] * 2]),
)
def test_a_table_comes_back_however_it_was_saved(
    tmp_path_factory, rows, separator, encoding, ending, quoting, title, padding, tail
):
    table = [row + padding for row in (HEADINGS, *rows)]
    path = tmp_path_factory.mktemp("table") / "t.csv"
    dialect = {"delimiter": separator, "lineterminator": ending, "quoting": quoting}
    assert read(saved(path, title + table + tail, encoding, **dialect)) == [HEADINGS, *rows]


@given(st.lists(st.lists(st.text('ab ",', max_size=6), min_size=4, max_size=4), max_size=4))
def test_quotation_marks_that_were_only_typed_stay_in_their_cells(tmp_path_factory, texts):
    rows = [['"Dax" is', "x", "y", "z"], *([f"a{cell}b" for cell in row] for row in texts)]
    path = tmp_path_factory.mktemp("typed") / "t.tsv"
    path.write_text("\n".join("\t".join(row) for row in (HEADINGS, *rows)))
    assert read(path) == [HEADINGS, *rows]


@given(
    st.sampled_from([".csv", ".jsonl"]),
    st.binary(max_size=60) | st.text('ab1,;"\\\n\t{}[]:', max_size=60).map(str.encode),
)
def test_any_file_gives_a_table_or_a_message(tmp_path_factory, suffix, content):
    (path := tmp_path_factory.mktemp("any") / f"file{suffix}").write_bytes(content)
    with suppress(PuzzleboxError):
        assert len(set(map(len, read(path)))) == 1


def test_an_accent_far_into_a_file_decides_its_encoding(tmp_path):
    rows = [["item", "rank"], *[["a long plain word", "1"]] * 20_000, ["Löwe", "2"]]
    assert read(saved(tmp_path / "t.csv", rows))[-1] == ["Löwe", "2"]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.125, "0%", "13%"),
        (0.125, "0.0%", "12.5%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "$(1,234.50)"),
        (12.5, "#,##0.00\\ [$€-407]", "12.50 €"),
        (-5, "0.0", "-5.0"),
        (5, "+0;-0;0", "+5"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.0#", ".5"),
        (7, "000", "007"),
        (123456789, "000-00-0000", "123-45-6789"),
        (12_200_000, '0.0,," M"', "12.2 M"),
        (5, '0 "cm"', "5 cm"),
        (5, 'General" kg"', "5 kg"),
        (5, '[Red][>3]"big";0', "big"),
        (1 / 3, "# ?/?", "1/3"),
        (2.75, "# ??/??", "2 3/4"),
        (3, "# ?/?", "3"),
        (0.5, "?/10", "5/10"),
        (100_000, "0.00E+00", "1.00E+05"),
        (0.00999, "0.0E+0", "1.0E-2"),
        (0.1 + 0.2, "General", "0.3"),
        (MOMENT, "mm-dd-yy", "2024-03-01"),
        (MOMENT, "dddd, mmmm d, yyyy", "Friday, March 1, 2024"),
        (MOMENT, "dd/mm/yy hh:mm", "01/03/24 14:05"),
        (MOMENT.time(), "h:mm AM/PM", "2:05 PM"),
        (datetime.time(0, 1, 2, 340_000), "mm:ss.0", "01:02.3"),
        (datetime.timedelta(hours=36, minutes=5), "[h]:mm", "36:05"),
    ],
)
def test_a_cell_is_as_excel_shows_it(value, number_format, shown):
    assert as_shown(value, number_format) == shown


@given(
    st.floats() | st.integers(-(10**20), 10**20) | st.datetimes() | st.times(),
    st.text('0#?.,/%E+-;"\\_*[]<=$hmsyd @', max_size=12),
)
def test_any_format_gives_text(value, number_format):
    assert isinstance(as_shown(value, number_format), str)


def test_merged_cells_fill_their_rows_but_a_title_stays_a_title(tmp_path):
    rows = [["Pilot"], HEADINGS, ["train", "p", "same", None], [None, "q", "a", "b"]]

    def merge(sheet):
        for area in ("A1:D1", "A3:A4", "C3:D3"):
            sheet.merge_cells(area)

    assert read(workbook(tmp_path / "t.xlsx", {"S": rows}, merge)) == [
        HEADINGS,
        ["train", "p", "same", "same"],
        ["train", "q", "a", "b"],
    ]


def test_a_formula_that_was_never_calculated_is_told_of(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {"S": [HEADINGS, ["test", "p", "a", "=C2"]]})
    assert "Cell D2 is empty" in read_book(path, Reading()).sheets[0].notes[0]
