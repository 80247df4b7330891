import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubin import ScrubinError
from scrubin.pages import render
from scrubin.tables import read_rows, read_text, write_csv
from scrubin.textfiles import LARGEST_FILE
from scrubin.times import format_time, parse_time

COLUMNS = {"start": ("start", "start time"), "title": ("title", "text")}


def read(path):
    return [(row.time("start"), row["title"]) for row in read_rows(path, COLUMNS, COLUMNS)]


@pytest.mark.parametrize("text", ["75.5", "75,5", " 1:15.5 ", "00:01:15,500", "75.5 s"])
def test_ways_to_write_a_time(text):
    assert parse_time(text) == 75.5


@pytest.mark.parametrize("text", ["", "-1", "1:75", "nan", "1e3", "1:2:3:4", "1,234.5", "9" * 400])
def test_what_is_not_a_time(text):
    with pytest.raises(ValueError, match="is not a time"):
        parse_time(text)


@given(st.integers(0, 10**5))
def test_a_shown_time_reads_back(seconds):
    assert parse_time(format_time(seconds)) == seconds


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'start,title\n75.5,"Résection, left"\n',
        "sep=;\r\nMy chapters;;\r\n;;\r\n Start_Time (s) ;Note;TEXT\r\n75,5;;Résection, left\r\n;;\r\n",
        "text\ttitle\tstart\r\rother\tRésection, left\t1:15.5\rtext\ttitle\tstart\r",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read(tmp_path / "a.csv") == [(75.5, "Résection, left")]


def test_a_workbook_whose_cells_hold_times(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Chapters")
    for row in (["Case 7"], [], ["Start", "Title"]):
        sheet.append(row)
    cells = [(75, "General"), (datetime.time(0, 1, 15), "mm:ss"), (datetime.timedelta(seconds=75), "[h]:mm:ss")]
    for value, shown_as in [*cells, (datetime.time(1, 15), "h:mm")]:
        sheet.append([value, 2.0])
        sheet.cell(sheet.max_row, 1).number_format = shown_as
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [(75, "2")] * 4
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ScrubinError, match="'Chapters' and 'Chapters Copy' both fit"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"\n", "the file is empty"),
        ("a.csv", b"begin,title\n", "no header with `start`, and `title`"),
        ("a.csv", b"start,title,Start\n", "`start` appears twice"),
        ("a.csv", b'start,title\n1,"two\nlines"\n2,a,b\n', "line 4: more cells"),
        ("a.csv", b'start,title\n1,"open\n2,b\n', "line 2: .*quotation marks"),
        ("a.csv", b'start,title\n"1,234",a\n', "thousands"),
        ("a.csv", b"start;title\n1.234;a\n2,5;b\n", "thousands"),
        ("a.csv", b"start,title\n90000,a\n", "24 hours"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.xlsx", b"start,title\n", "not a zip"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises((ScrubinError, ValueError), match=message):
        read(tmp_path / name)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(ScrubinError, match="256 MB, the limit"):
        read_text(tmp_path / "a.csv")


def test_a_formula_is_written_as_text_and_read_back(tmp_path):
    write_csv(tmp_path / "a.csv", [("start", "title", "Gain"), (1, "=SUM(A1)", -2)])
    assert read_text(tmp_path / "a.csv").endswith("1,'=SUM(A1),-2\n")
    [row] = read_rows(tmp_path / "a.csv", COLUMNS)
    assert (row["title"], row.others, row.line) == ("=SUM(A1)", {"Gain": "-2"}, 2)


def test_a_page_keeps_text_as_text(tmp_path):
    (tmp_path / "a.html").write_text(
        '{% extends "page.html" %}{% block title %}{{ name }} {{ 75|clock }}{% endblock %}'
    )
    assert "<h1>&lt;i&gt;{{ 1 }} 1:15</h1>" in render(tmp_path / "a.html", name="<i>{{ 1 }}")


def test_a_single_column_keeps_its_commas(tmp_path):
    (tmp_path / "lines.csv").write_text('text\nno, grab closer\n"wait, not yet"\n')
    rows = read_rows(tmp_path / "lines.csv", {"text": ()})
    assert [row["text"] for row in rows] == ["no, grab closer", "wait, not yet"]
