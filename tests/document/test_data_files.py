"""CSV, TSV and xlsx files at a URL."""

import gzip
import io
import os
import sys
import zipfile
from datetime import date

import openpyxl
import pytest

from squeal.document import data_files, read_response, read_stored
from squeal.document.limits import CUT_SHORT, Limits
from squeal.formats.tables import read_table, sql_name
from tests.server import Reply

URL = "http://a.test/export?id=3"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
TOWNS = "Town,Code,Area\nMalmö,007,4.5\nBorg,112,12\nAlby,310,\n"
HEADINGS = ["Town", "Code", "Area"]
ROWS = [["Malmö", "007", "4.5"], ["Borg", "112", "12"], ["Alby", "310", None]]


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def read(body, content_type=None, url=URL):
    """Return the tables of a body as the store would give it back, and the warnings."""
    body = body.encode() if isinstance(body, str) else body
    facts = read_response(url, body, content_type).facts
    document, warnings = read_stored(url, body, content_type, facts.encoding, facts.is_html), []
    document.warn = warnings.append
    return [(table.headings, table.rows) for table in document.tables()], warnings


BOOK = workbook(Towns=[HEADINGS, ["Malmö", "007", 4.5], ["Borg", "112", 12], ["Alby", "310"]])


@pytest.mark.parametrize(
    "content_type",
    [None, "text/csv", "text/plain", "text/html", "application/csv", "application/vnd.ms-excel", "binary/octet-stream"],
)
@pytest.mark.parametrize(
    "body",
    [TOWNS, TOWNS.replace(",", "\t").encode("utf-16"), TOWNS.encode("utf-8-sig"), gzip.compress(TOWNS.encode()), BOOK],
    ids=["csv", "utf-16", "bom", "gzip", "xlsx"],
)
def test_the_type_and_the_name_may_say_nothing(body, content_type):
    assert read(body, content_type) == ([(HEADINGS, ROWS)], [])


@pytest.mark.parametrize(
    ("encoding", "charset"),
    [("cp1252", "utf-8"), ("utf-8", "iso-8859-1"), ("utf-16-le", "utf-16le"), ("cp1250", "windows-1250")],
)
def test_a_charset_is_believed_unless_it_is_a_default(encoding, charset):
    assert read(TOWNS.encode(encoding), f"text/csv; charset={charset}")[0] == [(HEADINGS, ROWS)]


def test_rows_may_leave_out_their_last_cells():
    ((_, rows),), _ = read("a,b,c,d,e\n1,2,3\n1,2,3,4\n", "text/plain")
    assert rows == [["1", "2", "3", None, None], ["1", "2", "3", "4", None]]


def test_a_single_column_needs_a_name_or_a_type():
    assert read("Town\nBorg\n", "text/plain")[0] == []
    assert read("Town\nBorg\n", "text/plain", "http://a.test/towns.CSV?v=2")[0] == [(["Town"], [["Borg"]])]


@pytest.mark.parametrize(
    "text",
    [
        "Hello, world\nGoodbye, moon\nThanks, all\n",
        "We left at dawn, and it rained.\nThe road was long, but dry.\n",
        "The town had 1,200 people in it that year.\nBy the next there were 1,350 of them.\n",
        "2024-05-01 10:00:00,123 INFO started\n2024-05-01 10:00:01,456 INFO stopped\n",
        "int a = 1;\nint b = 2;\nreturn a;\n",
        '{"a":1,"b":2}\n{"a":3,"b":4}\n',
        "| a | b |\n|---|---|\n| 1 | 2 |\n",
        "User-agent: *\nDisallow: /a,b\n",
    ],
)
def test_other_text_is_no_table(text):
    assert not read_response(URL, text.encode(), "text/plain").has("cells")


def test_a_page_about_a_file_is_a_page():
    page = "<h1>towns.csv</h1><table><tr><th>A<th>B<tr><td>1<td>2</table>"
    assert read(page, "text/html", "http://a.test/towns.csv")[0] == [(["A", "B"], [["1", "2"]])]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(600), "an old .xls workbook, or has a password"),
        (BOOK[:-200], "damaged or incomplete"),
        (zipped({"xl/workbook.xml": "<broken"}), "the workbook is damaged"),
        (zipped({"xl/workbook.xml": bytes(30_000_000)}), "zip bomb"),
        (gzip.compress(TOWNS.encode())[:-12], "incomplete gzip"),
        ('a,b\n1,"2\n3,4\n', "line 2: a quote opens a cell"),
        ("<!doctype html><p>Sign in", "it is HTML"),
        ("a,b\n", "no rows of data"),
        ("", "it is empty"),
    ],
    ids=range(9),
)
def test_a_fault_is_named(body, cause):
    tables, warnings = read(body, "application/vnd.ms-excel")
    assert tables == []
    assert cause in warnings[-1]


def test_without_the_extra(monkeypatch, tmp_path):
    (tmp_path / "openpyxl.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert "needs the xlsx extra" in read(workbook(Unread=[[1]]), XLSX)[1][0]


@pytest.mark.parametrize("body", [TOWNS, workbook(A=[[1, 2, 3]] * 2, B=[[1, 2, 3]] * 2)], ids=["csv", "xlsx"])
def test_a_file_with_too_many_cells_gives_no_rows(monkeypatch, body):
    monkeypatch.setattr(data_files, "MAX_CELLS", 10)
    tables, (warning,) = read(body)
    assert tables == []
    assert "more than 10 cells" in warning


def test_a_gzip_file_may_not_unpack_without_end():
    body = gzip.compress(b"a,b\n" * 250_000) * 101
    assert read(body, "text/csv") == ([], ["no table can be read: it unpacks to more than the limit of 100 MB"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not limit a worker's memory")
@pytest.mark.parametrize(
    ("fault", "cause"), [("bytes(3 * 2**30)", "too much memory"), ("import os; os._exit(1)", "crashed its parser")]
)
def test_a_workbook_is_parsed_under_the_limits_of_a_worker(monkeypatch, tmp_path, fault, cause):
    (tmp_path / "openpyxl.py").write_text(fault)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    tables, (warning,) = read(workbook(Unread=[[fault]]), XLSX)
    assert tables == []
    assert cause in warning


@pytest.mark.parametrize("content_type", ["application/json", "text/xml"])
def test_a_table_under_the_type_of_other_data(content_type):
    assert read(TOWNS, content_type) == ([(HEADINGS, ROWS)], [])


@pytest.mark.parametrize(
    "content_type", ["application/octet-stream", "text/html; charset=cp1250", "application/x-data"]
)
@pytest.mark.parametrize(
    ("name", "rows"),
    [('filename="a; b.CSV"', 2), ("filename*=UTF-8''%C3%A9.tsv; size=9", 2), ("filename=a.csv.txt", 0)],
)
def test_the_name_of_a_download_is_believed(server, web, content_type, name, rows):
    headers = {"Content-Type": content_type, "Content-Disposition": f"attachment; {name}"}
    server.pages[URL] = Reply("Town\nBorg\nAlby\n", headers=headers)
    assert web.execute("SELECT count(*) FROM table_row WHERE url = ?", (URL,)).fetchall() == [(rows,)]


def test_rows_have_the_limits_of_a_file_and_not_of_a_page(cli, server, monkeypatch):
    server.pages[URL] = Reply(TOWNS, headers={"Content-Type": "text/csv"})
    query = " UNION ALL ".join(f"SELECT count(*) FROM {name} WHERE url = '{URL}'" for name in ("cell", "table_row"))
    monkeypatch.setattr("squeal.document.limits.MAX_ROWS", 1)
    assert cli("query", query)[1].split()[1:] == ["9", "3"]
    monkeypatch.setattr(data_files.DataFile, "limits", Limits(2, 1000))
    assert CUT_SHORT in cli("query", query)[2]


def test_a_csv_file_is_still_text(web, server):
    server.pages[URL] = Reply(TOWNS, headers={"Content-Type": "text/csv"})
    assert list(web.execute("SELECT contents, text FROM page WHERE url = ?", [URL])) == [(TOWNS, TOWNS.strip())]


def test_each_sheet_is_a_table(web, server):
    body = workbook(Blank=[], Tides=[["Tides of 2024"], [], ["Day", "Height"], [date(2024, 5, 1), 1.5]])
    server.pages[URL] = Reply(body, headers={"Content-Type": "application/zip"})
    cells = web.execute("SELECT table_no, row_no, col_no, heading, text FROM cell WHERE url = ?", [URL])
    assert list(cells) == [(2, 1, 1, "Day", "2024-05-01"), (2, 1, 2, "Height", "1.5")]


@pytest.mark.parametrize(
    "body",
    [
        TOWNS.encode(),
        BOOK,
        "Bericht 2024;;\n\nort;preis;plz\nKöln;1.234,50;01067\nUlm;7;89073\n".encode("cp1252"),
        b"town;people\nBorg;1.234\nAlby;2.500\n",
        b'id,share,price,zip,rest\n9007199254740993,5%,"1,200",112,-\n2,6%,"13,500",310,n/a\n',
        b"1,2.5e-07,http://a.test/\n3,-.5,http://b.test/\n",
    ],
    ids=["plain", "xlsx", "decimal comma", "doubtful point", "not as on a page", "no header"],
)
def test_a_file_gives_what_its_import_gives(web, server, tmp_path, body):
    server.pages[URL] = Reply(body, headers={"Content-Type": "text/csv"})
    (tmp_path / "file").write_bytes(body)
    imported, fetched = read_table(tmp_path / "file"), web.table(URL, save="fetched")
    assert list(map(sql_name, fetched.columns)) == imported.columns
    assert repr(fetched.rows) == repr(imported.rows) == repr(list(web.execute("SELECT * FROM fetched")))


def test_a_sheet_is_chosen_as_a_table_is(web, server):
    body = workbook(
        Notes=[["Note"], ["Provisional"]],
        Sales=[["Town", "Sum"], ["Borg", 1]],
        Costs=[["Town", "Cost of sales"], ["Borg", 2], ["Alby", 3]],
        Lookup=[["Key", "Value"], *[["a", 1]] * 9],
        hidden=["Lookup"],
    )
    server.pages[URL] = Reply(body, headers={"Content-Type": XLSX})
    assert web.table(URL).rows == [("Borg", 2), ("Alby", 3)]
    assert web.table(URL, "sales").rows == web.table(URL, 2).rows == [("Borg", 1)]
    assert [table.caption for table in web.page_tables(URL)] == ["Notes", "Sales", "Costs", "Lookup"]


def test_the_command_names_the_cause_and_no_other(cli, server):
    server.pages[URL] = Reply(BOOK[:-200], headers={"Content-Type": XLSX})
    assert "larger than maxpage" in cli("table", URL, "--maxpage", "1000")[2]
    error = cli("table", URL)[2]
    assert "damaged or incomplete" in error
    assert "squeal extract" not in error


def test_files_go_on_by_their_link_header(cli, server):
    server.pages[URL] = Reply("town,people\nBorg,1\n", headers={"Content-Type": "text/csv", "Link": "</2>; rel=next"})
    server.pages["http://a.test/2"] = Reply("town,people\nAlby,2\n", headers={"Content-Type": "text/csv"})
    assert cli("table", URL, "--all-pages")[1].split() == ["town,people", "Borg,1", "Alby,2"]
    assert "note" not in cli("table", "http://a.test/2")[2]
