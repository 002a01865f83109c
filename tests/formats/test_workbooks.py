import io
import sys
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.worksheet.hyperlink import Hyperlink

from squeal.errors import DataError, NotSupportedError
from squeal.formats.tables import read_table

A, B = "https://a.test/", "https://b.test/x"
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def read(book, edit=lambda xml: xml, **options):
        """`edit` changes the first sheet's XML, to what other programs write."""
        saved = io.BytesIO()
        book.save(saved)
        path = tmp_path / "book.csv"
        with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in source.namelist():
                copy.writestr(name, edit(source.read(name).decode()) if name == SHEET else source.read(name))
        return read_table(path, **options)

    return read


def test_values(read):
    cells = {
        "count": (3.0, 3),
        "score": (0.125, 0.125),
        "code": ("007", "007"),
        "typed": ("1.200", "1.200"),
        "day": (date(2024, 3, 1), "2024-03-01"),
        "moment": (datetime(2024, 3, 1, 14, 30), "2024-03-01 14:30:00"),
        "hour": (time(9, 5), "09:05:00"),
        "span": (timedelta(hours=26), "26:00:00"),
        "done": (True, "TRUE"),
        "note": ("one_x000D_\ntwo", "one\ntwo"),
    }
    table = read(workbook(["Report"], [], [None, *cells], [None, *(given for given, _ in cells.values())]))
    assert table.columns == list(cells)
    assert table.rows == [tuple(expected for _, expected in cells.values())]
    assert table.types[:3] == ["INTEGER", "REAL", "TEXT"]


def test_a_link_behind_words_gets_a_column(read):
    book = workbook(["Page title", "n"], ["Home", 1], ["Part", 2], [B, 3], ["Plain", 4])
    book.active["A2"].hyperlink = A
    book.active["A3"].hyperlink = Hyperlink(ref="A3", target=B, location="part")
    book.active["A5"].hyperlink = Hyperlink(ref="A5", location="Sheet!A1")
    table = read(book)
    assert table.columns == ["page_title", "page_title_url", "n"]
    assert table.rows == [("Home", A, 1), ("Part", B + "#part", 2), (B, B, 3), ("Plain", None, 4)]


def test_a_link_that_shows_its_target_does_not(read):
    book = workbook(["https://a.test"], [B])
    book.active["A1"].hyperlink = A
    table = read(book)
    assert (table.columns, table.rows) == (["url"], [("https://a.test",), (B,)])


def test_a_single_column_of_links(read):
    book = workbook(["Name"], ["Home"])
    book.active["A2"].hyperlink = A
    table = read(book)
    assert (table.columns, table.rows) == (["name", "name_url"], [("Home", A)])


def test_hyperlink_formulas(read):
    table = read(
        workbook(
            ["path", "link"],
            ["p", f'=HYPERLINK("{A}","Say ""hi""")'],
            ["q", f'=HYPERLINK("{A}" & $A3, A3)'],
            ["r", f'=hyperlink("{B}")'],
            ["s", '=HYPERLINK(LOWER(A5),"x")'],
        )
    )
    assert table.columns == ["path", "link", "link_url"]
    assert table.rows == [("p", 'Say "hi"', A), ("q", "q", A + "q"), ("r", B, B), ("s", None, None)]
    assert all("B5" in notice for notice in table.notices) and len(table.notices) == 2


def test_formulas_give_their_saved_results(read):
    book = workbook(["url", "n"], [A, "=1+1"])
    table = read(book, lambda xml: xml.replace("<v />", "<v>2</v>").replace("<v></v>", "<v>2</v>"))
    assert (table.rows, table.notices) == ([(A, 2)], [])


def test_a_wrong_declared_size_loses_nothing(read):
    book = workbook(["url", "n"], [A, 1], [B, 2])
    assert read(book, lambda xml: xml.replace("A1:B3", "A1:A1")).rows == [(A, 1), (B, 2)]


def test_sheets(read):
    book = workbook()
    for name, url in [("Hidden", "https://h.test/"), ("First", A), ("Second", B)]:
        book.create_sheet(name).append([url])
    book["Hidden"].sheet_state = "hidden"
    table = read(book)
    assert table.rows == [(A,)]
    assert "'First' was read" in table.notices[0] and "'Second'" in table.notices[0]
    assert read(book, sheet="second").rows == [(B,)]
    with pytest.raises(DataError, match=r"no sheet 'Third'.*'Second'"):
        read(book, sheet="Third")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda xml: xml[:-40], "damaged"),
        (lambda xml: xml + " " * 30_000_000, "zip bomb"),
        (lambda xml: xml.replace('<row r="1"', '<row r="999999999"'), "1,048,576 rows"),
        (lambda xml: xml.replace('r="A1"', 'r="XFD1"'), "16,384 columns"),
    ],
)
def test_bad_workbooks(read, edit, message):
    with pytest.raises(DataError, match=message):
        read(workbook([A]), edit)


def test_empty_cut_and_foreign_archives(read, tmp_path):
    with pytest.raises(DataError, match="empty"):
        read(workbook())
    path = tmp_path / "other.xlsx"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("urls.txt", A)
    with pytest.raises(DataError, match="not an xlsx workbook"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(DataError, match="incomplete"):
        read_table(path)


def test_without_the_extra(tmp_path, monkeypatch):
    workbook([A]).save(tmp_path / "book.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    monkeypatch.delitem(sys.modules, "squeal.document.sheets.workbook", raising=False)
    with pytest.raises(NotSupportedError, match="xlsx extra"):
        read_table(tmp_path / "book.xlsx")
