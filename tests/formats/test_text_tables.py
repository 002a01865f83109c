import csv
import io
import random
import subprocess
import sys

import apsw
import pytest

from squeal.errors import DataError
from squeal.formats.tables import read as reading
from squeal.formats.tables import read_table, sql_name

A, B, C = "https://a.test/", "https://b.test/é", "http://c.test/x"
CLEAN = f'Old URL,Title,Hits\n{A},Home page,3\n{B},"Café, bar",40\n{C},,5\n'
CLEAN_ROWS = [(A, "Home page", 3), (B, "Café, bar", 40), (C, None, 5)]
SEMICOLONS = f"Old URL;Title;Hits\n{A};Home page;3\n{B};Café, bar;40\n{C};;5\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "dos end mark": CLEAN + "\x1a",
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank rows": "\n,,\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "blank columns": "".join(f";{line.replace(';', ';;')};\n" for line in SEMICOLONS.splitlines()),
    "trailing delimiter on data": CLEAN.replace("\n", ",\n").replace("Hits,", "Hits"),
    "padding": CLEAN.replace(',"', ' , "').replace('",', '" , ').replace(A, f"\u200b{A}\xa0"),
    "non-breaking spaces": CLEAN.replace(" ", "\xa0"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_read_like_the_clean_one(read, content):
    table = read(content)
    assert (table.columns, table.types) == (["old_url", "title", "hits"], ["TEXT", "TEXT", "INTEGER"])
    assert (table.rows, table.notices) == (CLEAN_ROWS, [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_rare_encodings_must_be_named(read, encoding):
    with pytest.raises(DataError, match="UTF-32, or UTF-16 without a byte-order mark, pass --encoding"):
        read(CLEAN.encode(encoding))
    table = read(CLEAN.encode(encoding), encoding=encoding)
    assert (table.columns, table.types) == (["old_url", "title", "hits"], ["TEXT", "TEXT", "INTEGER"])
    assert (table.rows, table.notices) == (CLEAN_ROWS, [])


def test_a_file_in_two_encodings_is_read_in_one_and_announced(read):
    table = read(CLEAN.encode() + b"\xa0\n")
    assert table.columns == ["old_url", "title", "hits"]
    assert table.rows == [CLEAN_ROWS[0], ("https://b.test/Ã©", "CafÃ©, bar", 40), CLEAN_ROWS[2]]
    assert "(first on line 5) was read as Windows-1252" in table.notices[0]


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (CLEAN.encode("cp1252"), "first on line 3"),
        (CLEAN.encode("cp1252") + b"\xa0\n", "Windows-1252"),
        ("Link report\n\n" + CLEAN, "'Link report'"),
        ("Link report,,\nExported:,2024-03-01,\n,,\n" + CLEAN, "row 2"),
        ("Crawl of https://a.test/, March\n" + SEMICOLONS, "Crawl of"),
        ("Site,https://a.test/\n" + CLEAN, "row 1"),
        ("https://a.test/\n" + CLEAN, "row 1"),
        ("# made on Friday, at noon, by a script\n" + CLEAN, "made on Friday"),
        (CLEAN.replace(C, f"# old ones\n{C}"), "row 4"),
        (CLEAN.replace(C, f"Old URL,Title,Hits\n{C}"), "repeat the header"),
    ],
)
def test_what_is_guessed_or_skipped_is_announced(read, content, notice):
    table = read(content)
    assert (table.columns, table.rows) == (["old_url", "title", "hits"], CLEAN_ROWS)
    assert notice in "\n".join(table.notices)


MAP = "https://m.test/@1.5,2.5,9z"


@pytest.mark.parametrize(
    ("content", "urls"),
    [
        (f"{A}\n\n{B}", [A, B]),
        (f"URL\n{MAP}\n{MAP}\n", [MAP, MAP]),
        (f"{MAP}\n", [MAP]),
        (f"{MAP}\n{A}\n{A}p;v=1\n", [MAP, A, f"{A}p;v=1"]),
        (f"{A}\n{MAP}\n{MAP}\n", [A, MAP, MAP]),
        (f"{A}?next=x,{C}\n{A}\n", [f"{A}?next=x,{C}", A]),
        (f'url\n"{MAP}"\n{A}\n', [MAP, A]),
        (f"# one, two\n{A}#top\n  #{C}\n{B}  # good, but old\n", [f"{A}#top", B]),
        (f"Things to read\n{A}\n{B}\n", [A, B]),
        (f"Links, March\n{MAP}\n{A}\n{B}\n", [MAP, A, B]),
        (f"A.test\nlocalhost:8000/x\nnot a url\n{A}\n", ["A.test", "localhost:8000/x", "not a url", A]),
        (f"{A},\n{B},\n", [A, B]),
        ("url\n", []),
    ],
)
def test_url_lists(read, content, urls):
    table = read(content)
    assert (table.columns, table.rows) == (["url"], [(url,) for url in urls])


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        (f"Home page,{A}\nShop,{B}\n", ["column_1", "url"], [("Home page", A), ("Shop", B)]),
        (f"{A},{B}\n", ["url", "url_2"], [(A, B)]),
        (f"{A},Home page\n", ["url", "column_2"], [(A, "Home page")]),
        (f"Checked today\n{A},200\n{B},404\n", ["url", "column_2"], [(A, 200), (B, 404)]),
        (f"{A}\n{B}\tShop\n{C}\n", ["url", "column_2"], [(A, None), (B, "Shop"), (C, None)]),
        ("/old,/new\n/a,/b\n", ["column_1", "column_2"], [("/old", "/new"), ("/a", "/b")]),
        (f",url\n0,{A}\n1,{B}\n", ["column_1", "url"], [(0, A), (1, B)]),
        (f"#,url\n1,{A}\n", ["column_1", "url"], [(1, A)]),
        (f"url,note\n{A}\n{B}\n", ["url", "note"], [(A, None), (B, None)]),
        (f"url,n\n{A},1,x\n{B}\n", ["url", "n", "column_3"], [(A, 1, "x"), (B, None, None)]),
        (f"url,2023,2024\n{A},1,2\n", ["url", "_2023", "_2024"], [(A, 1, 2)]),
        (f"page.url,user.name\n{A},Al\n", ["page_url", "user_name"], [(A, "Al")]),
        (f",URL,url,url_2\n{A},a,b,c\n", ["url_4", "url", "url_3", "url_2"], [(A, "a", "b", "c")]),
        (f"Old URL\n{A}\n", ["old_url"], [(A,)]),
        ("name,,city\nAl,x,Oslo\n", ["name", "column_2", "city"], [("Al", "x", "Oslo")]),
        ("tag\n#one\nred, green\ntag\n", ["tag"], [("#one",), ("red, green",), ("tag",)]),
        ("shop\nAl\nA.test\nCy\n", ["shop"], [("Al",), ("A.test",), ("Cy",)]),
        (f"# url,title\n{A},x\n", ["url", "title"], [(A, "x")]),
        (f"# url, one a line\n{MAP}\n", ["url"], [(MAP,)]),
        ("name,hint\n", ["name", "hint"], []),
        ('a,b\n"Best" of all,5" disk\n', ["a", "b"], [('"Best" of all', '5" disk')]),
        ('a,b\r\n"one\r\n# two",x\r\n', ["a", "b"], [("one\n# two", "x")]),
    ],
)
def test_layouts(read, content, columns, rows):
    table = read(content)
    assert (table.columns, table.rows) == (columns, rows)


def test_options_overrule_guesses(read):
    even = f"{A}a,1\n{A}b,2\n"
    assert "--delimiter none" in read(even).notices[0]
    assert read(even, delimiter="none").rows == [(f"{A}a,1",), (f"{A}b,2",)]
    assert "--no-header" in read("tea\nmilk\n").notices[0]
    assert read("tea\nmilk\n", header=False).rows == [("tea",), ("milk",)]
    assert read("1,2\n3,4\n", header=True).columns == ["_1", "_2"]
    assert read("a:b\n1:2\n", delimiter=":").rows == [(1, 2)]
    assert read("名前\n東京\n".encode("shift_jis"), encoding="shift_jis").rows == [("東京",)]


def test_a_row_of_totals_is_kept_and_announced(read):
    table = read(CLEAN + "Total,,48\n")
    assert table.rows[-1] == ("Total", None, 48)
    assert "row 5" in table.notices[0]


@pytest.mark.parametrize(
    ("cells", "sql_type", "values"),
    [
        (["1", "", "-20"], "INTEGER", [1, None, -20]),
        (["9223372036854775807"], "INTEGER", [2**63 - 1]),
        (["1", "2.50", "1e-05", "0.30000000000000004"], "REAL", [1.0, 2.5, 1e-05, 0.1 + 0.2]),
        (["1,234.5", "7"], "REAL", [1234.5, 7.0]),
        (["1.234,5", "0,25"], "REAL", [1234.5, 0.25]),
        (["1,234,567", "1 000"], "INTEGER", [1234567, 1000]),
    ],
)
def test_numeric_columns(read, cells, sql_type, values):
    table = read("url;n\n" + "".join(f"{A};{cell}\n" for cell in cells))
    assert table.types[1] == sql_type
    assert [repr(value) for _, value in table.rows] == list(map(repr, values))


@pytest.mark.parametrize(
    "cell",
    [
        *["007", "+4712345678", "12e3", "1_000", "nan", "٣", "1.5e999", "1,234", "1.234", "192.168.100.200"],
        *["9223372036854775808", "0.12345678901234567890123", "01/02/2024", "9" * 5000],
    ],
    ids=lambda cell: cell[:25],
)
def test_values_that_a_number_would_change_stay_text(read, cell):
    assert read(f"url;n\n{A};{cell}\n").rows == [(A, cell)]


def test_doubtful_numbers_are_announced(read):
    assert "'1,234'" in read('a,n\nx,"1,234"\n').notices[0]
    assert "'1.234'" in read("a,n\nx,1.234\n").notices[0]
    assert "'n/a'" in read("a,n\nx,1\ny,2\nz,n/a\n").notices[0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Old URL", "old_url"),
        (" URLs (2024) ", "urls_2024"),
        ("finalUrl", "final_url"),
        ("Editor's pick", "editors_pick"),
        ("Адрес страницы", "адрес_страницы"),
        ("हिन्दी", "हिन्दी"),
        ("Cafe\u0301", "café"),
        ("Order", "order_"),
        ("Key", "key"),
        ("Current Date", "current_date_"),
        ('x"; DROP TABLE page; --', "x_drop_table_page"),
        ("???", "unnamed"),
    ],
)
def test_sql_name(text, name):
    assert sql_name(text) == name


def test_every_keyword_gives_a_usable_name(read):
    for name in map(sql_name, apsw.keywords):
        sql = f"CREATE TABLE {name} ({name} TEXT); INSERT INTO {name} VALUES ('x'); SELECT {name} FROM {name}"
        assert apsw.Connection(":memory:").execute(sql).get == "x"
    assert "group_" in read(f"url,Group\n{A},x\n").notices[0]


def test_very_long_fields(read):
    limit = csv.field_size_limit()
    long = "word, " * 400_000 + "end"
    assert read(f'url,text\n{A},"{long}"\n').rows == [(A, long)]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("delimiter", ",;\t")
def test_whatever_the_csv_module_writes_is_read_back(read, delimiter):
    dice = random.Random(1)
    for _ in range(100):
        rows = [(f"{A}{n},{n}", "x" + "".join(dice.choices('ab ,;|\t"\n#é', k=6)) + "y") for n in range(4)]
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows([("url", "note"), *rows])
        assert read(text.getvalue()).rows == rows


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("\ufeff\n# nothing yet\n", {}, "it is empty"),
        (random.Random(1).randbytes(3000), {}, "binary"),
        ("a,b\n" * 2000 + "\0", {}, "line 2001: .*binary"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", {}, r"old \.xls"),
        ("<!DOCTYPE html><p>Sign in", {}, "HTML"),
        ('[{"url": "x"}]', {}, "JSON"),
        ('a,b\n1,2\n3,"four\n5,6\n', {}, "line 3: a quote"),
        ('a,b\n1,"two\n3,"four"\n', {}, "line 2: a quote"),
        (b"a\n\x81\n", {}, "line 2: .*--encoding"),
        (b"a\nb\n\xe9\n", {"encoding": "utf-8"}, "line 3: this is not utf-8"),
        ("a", {"encoding": "klingon"}, "no such encoding"),
        ("a", {"delimiter": "::"}, "cannot be a delimiter"),
        ("a," * 2500, {}, "2,501 columns"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_unreadable_files_name_the_cause(read, content, options, message):
    with pytest.raises(DataError, match=rf"table\.dat.*{message}"):
        read(content, **options)


def test_paths_that_are_not_tables(tmp_path, read, monkeypatch):
    with pytest.raises(DataError, match="absent: no such file"):
        read_table(tmp_path / "absent")
    with pytest.raises(DataError, match="directory"):
        read_table(tmp_path)
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(DataError, match="larger than"):
        read(CLEAN)


def test_any_text_gives_a_rectangle_or_a_data_error(read):
    dice = random.Random(2)
    pieces = [A, "url", "1", "2,5", "x:", "# ", '"', "é", *",,;\t \xa0\n\n\n"]
    for _ in range(1500):
        try:
            table = read("".join(dice.choices(pieces, k=14)), header=dice.choice([None, None, True, False]))
        except DataError:
            continue
        assert len(set(table.columns)) == len(table.types) > 0
        assert all(len(row) == len(table.columns) for row in table.rows)


@pytest.mark.parametrize("path", ["-"] if sys.platform == "win32" else ["-", "/dev/stdin"])
def test_pipes(path):
    script = (
        "import pathlib, sys; from squeal.formats.tables import read_table;"
        "print(read_table(pathlib.Path(sys.argv[1])).rows)"
    )
    done = subprocess.run([sys.executable, "-c", script, path], input=A, capture_output=True, text=True)
    assert done.stdout == f"[('{A}',)]\n"
