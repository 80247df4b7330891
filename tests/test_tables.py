import csv
import datetime
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubin import ScrubinError
from scrubin.pages import render
from scrubin.tables import read_rows, squeezed, write_csv
from scrubin.textfiles import read_text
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
        ("a.csv", b"start,title\n1," + b"," * 2**20, "line 2 is longer than 1 MB"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.xlsx", b"start,title\n", "not an XLSX workbook"),
    ],
    ids=range(11),
)
def test_a_bad_table_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises((ScrubinError, ValueError), match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [
        ("xl/worksheets/sheet1.xml", '<sheetData><row r="999999999"/></sheetData>', "1,000 rows"),
        ("xl/worksheets/sheet1.xml", '<sheetData><row><c t="s"><v>99</v></c></row></sheetData>', "cannot be read"),
        ("xl/workbook.xml", "<sheets><sheet/></sheets>", "cannot be read as XLSX"),
    ],
)
def test_a_damaged_or_endless_workbook_is_refused(tmp_path, monkeypatch, part, content, message):
    monkeypatch.setattr("scrubin.tables.workbook._MOST_ROWS", 1000)
    openpyxl.Workbook().save(tmp_path / "good.xlsx")
    wrapped = f'<a xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{content}</a>'
    with zipfile.ZipFile(tmp_path / "good.xlsx") as good, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, wrapped if name == part else good.read(name))
    with pytest.raises(ScrubinError, match=message):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("titles", [['"Critical view" first', "b"], ['"We go', 'and on."'], ['"open', "b"]])
def test_quotation_marks_in_unquoted_tsv_are_text(tmp_path, titles):
    (tmp_path / "a.tsv").write_text("start\ttitle\n" + "".join(f"{n}\t{title}\n" for n, title in enumerate(titles)))
    assert read(tmp_path / "a.tsv") == list(enumerate(titles))


@given(st.lists(st.text("ab ,;|\"'é\n", min_size=1).map("x{}x".format), min_size=1), st.sampled_from(",;\t|"))
def test_what_a_spreadsheet_quotes_reads_back(tmp_path_factory, titles, delimiter):
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("start", "title"), *enumerate(titles)])
    assert read(path) == list(enumerate(titles))


@pytest.mark.parametrize("header", ["start_s,title,x", "Start seconds,title,x", "start,title,start_s"])
def test_a_heading_may_name_its_unit(tmp_path, header):
    (tmp_path / "a.csv").write_text(f"{header}\n1,a,2\n")
    assert read(tmp_path / "a.csv") == [(1, "a")]


def test_columns_of_one_heading_are_all_kept(tmp_path):
    (tmp_path / "a.csv").write_text("start,Note,title,Note\n1,x,a,y\n")
    assert [row.others for row in read_rows(tmp_path / "a.csv", COLUMNS)] == [{"Note": "x", "Note #2": "y"}]


def test_accents_do_not_tell_names_apart_but_other_scripts_marks_do():
    assert squeezed("Pre\u0301paration") == squeezed("PRÉPARATION.") == "preparation"
    assert squeezed("かん") != squeezed("がん")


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
