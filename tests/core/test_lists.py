"""Word lists: from files as people save them, made up, and checked."""

import csv
import io
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from support import lab

from puzzlebox.core.imports.batches import of_rows
from puzzlebox.core.imports.interview import Interview
from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli import generate
from puzzlebox.core.stimuli.checks import list_warnings
from puzzlebox.core.stimuli.sets import WordList, built_in_lists
from puzzlebox.models.base.errors import PuzzleboxError

ITEMS = ("whale", "Löwe", "dog, large", "duck", "mouse", "ant", "flea")
ROWS = [[item, rank] for rank, item in enumerate(ITEMS, 1)]
AWKWARD = ("8:12", "007", "1E5", "NA", "None", "TRUE")


def imported(path, encoding=""):
    answers = {"kind": "list"} | ({"encoding": encoding} if encoding else {})
    ready = of_rows([path]).preview(None, Interview(answers))
    return tuple(item for _, item in ready.result.rows)


def saved(folder, rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    (folder / "list.csv").write_bytes(text.getvalue().encode(encoding))
    return folder / "list.csv"


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [["Animals for the pilot study"], []]]),
    st.sampled_from(
        [["item", "rank"], ["Item name", "Size rank"], ["WORD", "RANK"], [" Animal ", "Order"]]
    ),
    st.permutations([*ROWS, [], ["", ""]]),
    st.booleans(),
)
def test_ordinary_variants_give_the_same_list(
    tmp_path_factory, separator, encoding, ending, title, heading, rows, swapped
):
    table = [row[::-1] if swapped else row for row in [heading, *rows]]
    folder = tmp_path_factory.mktemp("list")
    path = saved(folder, title + table, encoding, delimiter=separator, lineterminator=ending)
    assert imported(path) == ITEMS


def test_excels_empty_cells_and_rows(tmp_path):
    rows = [
        ["Item name", "Size rank", ""],
        *([*row, ""] for row in ROWS[::-1]),
        *[["", "", ""]] * 3,
    ]
    assert imported(saved(tmp_path, rows, "utf-8-sig", delimiter=";")) == ITEMS


def test_text_reaches_the_prompt_unchanged(tmp_path, project, editor):
    book = Workbook()
    for cell in ("Item", *AWKWARD):
        book.active.append([cell])
    book.active["A3"], book.active["A3"].number_format, book.active["A7"] = 7, "000", True
    book.save(tmp_path / "list.xlsx")
    assert imported(tmp_path / "list.xlsx") == imported(saved(tmp_path, zip(AWKWARD))) == AWKWARD
    stimuli.add_list(editor, WordList("Awkward", AWKWARD))
    run = lab.run(project, lab.design(word_list="Awkward", length=6, sessions=1))
    assert {word for row in lab.rows(project, run) for word in row["prompt"].split(", ")} == set(
        AWKWARD
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"item,rank\n", "no items"),
        (b"item,rank\na,1\nb,1\nc,2\n", "rows 2 and 3: “a” and “b” have the same rank"),
        (b"item,rank\na,1\nb,high\nc,2\nd,3\ne,4\n", "row 3: “b” cannot be placed"),
        (b"item,rank\na,n/a\nb,2\nc,3\nd,4\ne,5\n", "row 2: “a” cannot be placed"),
        (b"PK\3\4 not really", "cannot be read as an Excel workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
        (b"word\n" * 30_000, "limit of 20,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, content, said):
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(PuzzleboxError, match=said):
        imported(tmp_path / "list.csv")


@given(st.binary(max_size=200) | st.text('ab1 ,;"\t\n\r#rank', max_size=60).map(str.encode))
def test_any_file_gives_a_list_or_a_message(tmp_path_factory, content):
    (path := tmp_path_factory.mktemp("any") / "list.csv").write_bytes(content)
    with suppress(PuzzleboxError):
        assert all(imported(path))


@given(
    st.sampled_from([generate.pseudowords, generate.random_strings]),
    st.integers(1, 40),
    st.integers(3, 12),
    st.integers(),
)
def test_made_up_items_are_seeded_distinct_and_matched_in_length(make, count, length, seed):
    items = make(count, length, Random(seed))
    assert items == make(count, length, Random(seed))
    assert (len(set(items)), set(map(len, items))) == (count, {length})
    assert len({item[0] for item in items[:14]}) == min(count, 14)


@pytest.mark.parametrize(
    ("items", "said"),
    [
        (["dog", "cat", "Dog"], "more than once"),
        (["cat", "caterpillar"], "part of another"),
        (["ant", "bee", "cow", "dog"], "earlier in the alphabet"),
        (["giraffe", "zebra", "lion", "rat"], "longer"),
    ],
)
def test_what_would_bias_a_choice_is_warned_of(items, said):
    assert said in " ".join(list_warnings(items, ranked=True))
    assert not list_warnings(["whale", "elephant", "horse", "dog", "mouse"], ranked=True)


def test_the_built_in_lists_open_without_a_warning():
    for words in built_in_lists().values():
        assert not list_warnings(words.items, words.ranked)
