import csv
import io
import json
import random
import subprocess
import sys
import unicodedata

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from squeal.errors import ProgrammingError
from squeal.formats.escaping import printable
from squeal.formats.rows import FORMATS, write_rows

URL = "https://example.test/articles/2024/a-long-name.html"
HOSTILE = "a\x1b]0;title\x07\x9b2J\rb\x08\x7f\u202ec\u2066\0"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def written(columns, rows, format, out=io.StringIO, **options):
    stream = out()
    write_rows(columns, iter(rows), format, stream, **options)
    return stream.getvalue()


def table(columns, rows, width=None):
    return written(columns, rows, "table", width=width).splitlines()


def test_csv():
    rows = [(1, None, 'a "b", c'), (-2.5, b"\x00\xff", "x\ry")]
    assert written("abc", rows, "csv") == 'a,b,c\n1,,"a ""b"", c"\n-2.5,00ff,"x\ry"\n'
    assert list(csv.reader(io.StringIO(written("a", [(None,)], "csv")))) == [["a"], [""]]


def test_tsv_keeps_a_row_on_one_line():
    assert written("ab", [("x\ty\r\nz\\", '"=1+1"')], "tsv") == 'a\tb\nx\\ty\\r\\nz\\\\\t"""=1+1"""\n'


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_formulas_are_defused_but_numbers_are_not(format):
    for text in ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "-1\n"]:
        assert written([text], [(text,)], format).count("'") == 2
    for value in [-1, -1e-07, "-1", "+47", "-.5", "-1.5e3", "a=b"]:
        assert written("a", [(value,)], format) == f"a\n{value}\n"


def test_json_is_exact():
    columns = ["a", "a", "a_2", "b", "c", "d"]
    row = (2**63 - 1, float("-inf"), "=é inf\n", b"\x01", None, 0.1 + 0.2)
    expected = {"a": row[0], "a_3": row[1], "a_2": row[2], "b": "01", "c": None, "d": row[5]}
    assert json.loads(written(columns, [row] * 2, "json"), parse_constant=pytest.fail) == [expected] * 2
    assert list(map(json.loads, written(columns, [row] * 2, "jsonl").splitlines())) == [expected] * 2


def test_no_rows():
    assert {format: written("ab", [], format) for format in FORMATS} == {
        "table": "a  b\n─  ─\n",
        "csv": "a,b\n",
        "tsv": "a\tb\n",
        "json": "[]\n",
        "jsonl": "",
        "markdown": "| a | b |\n| --- | --- |\n",
    }


def test_unknown_format():
    with pytest.raises(ProgrammingError, match="no such format: xml"):
        written("a", [], "xml")


def test_markdown_renders_as_the_text_it_was_given():
    dice = random.Random(1)
    pieces = [*"ab/_*`|\\![]()<>&~", "~~", "<b>", "&amp;", "[x](y)"]
    texts = ["".join(dice.choices(pieces, k=8)) for _ in range(1000)]
    markdown = written("ab", [(text, "end") for text in texts], "markdown")
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.children]
    assert cells[2::2] == [[("text", text)] for text in texts]


def test_markdown_leaves_urls_usable():
    ordinary = "https://a.test/~al/Tin_can(1)?a=1&b_c=2#x"
    lines = written("a", [(ordinary,), ("https://a.test/_x_?a[]=1|2",), ("one\ntwo",)], "markdown").splitlines()
    assert lines[2:] == [f"| {ordinary} |", r"| <https://a.test/_x_?a[]=1\|2> |", "| one two |"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("columns", [1, 2, 30])
def test_a_terminal_gets_no_controls(format, columns):
    text = written([HOSTILE] * columns, [[HOSTILE] * columns], format, Terminal, width=80)
    assert {char for char in text if unicodedata.category(char) in ("Cc", "Cf")} <= {"\n", "\t"}


def test_json_on_a_terminal_is_still_exact():
    assert json.loads(written("a", [(HOSTILE,)], "json", Terminal)) == [{"a": HOSTILE}]


def test_printable():
    assert printable("naïve 東京 👩‍🎨\n\tx\r\n") == "naïve 東京 👩‍🎨\n\tx\n"
    assert printable("\x1b[0m\udc80") == r"\u001b[0m\udc80"


def test_table():
    assert table(["name", "hits", "note"], [("東京", 5, None), ("a\n b", 12345.5, ""), ("c", None, "NULL")]) == [
        "name     hits  note",
        "────  ───────  ────",
        "東京        5  ∅",
        "a b   12345.5",
        "c           ∅  NULL",
    ]


def test_text_is_shortened_before_urls():
    assert table(["url", "title", "n"], [(URL, "word " * 30, 123456)], 76)[2] == f"{URL}  word word word…  123456"


def test_a_url_that_cannot_fit_keeps_both_ends_and_takes_no_room_from_whole_ones():
    lines = table(["url", "title"], [(URL, "t" * 99), (URL + "x" * 500 + "/end", "")], 100)
    assert lines[2] == f"{URL}  {'t' * 46}…"
    assert lines[3] == "https://example.test/arti…" + "x" * 21 + "/end"


def test_too_many_columns_become_blocks():
    assert table(["url", "title", "n"], [("https://a.test/", "word " * 9, None)], 26) == [
        "── 1 ─────────────────────",
        "url    https://a.test/",
        "title  word word word wor…",
        "n      ∅",
    ]


def test_a_single_cell_is_whole():
    text = "line one\n" + "long " * 100 + "end"
    assert written(["text"], [(text,)], "table", width=20) == f"text\n{'─' * 20}\n{text}\n"


def test_no_line_is_wider_than_the_terminal():
    dice = random.Random(1)
    values = [
        None,
        7,
        1 / 3,
        "",
        URL,
        URL + "東京" * 30,
        "東京" * 40,
        "é\u0301👩‍🎨" * 30,
        "a\tb\n" * 999,
        b"ab",
    ]
    for _ in range(300):
        count, width = dice.randint(1, 8), dice.randint(10, 150)
        names = dice.choices(["n", "a rather long name for a column"], k=count)
        rows = [dice.choices(values, k=count) for _ in range(dice.choice([0, 2, 3]))]
        assert max(map(cell_len, table(names, rows, width))) <= width


def test_a_huge_cell_does_not_pad_other_rows():
    lines = table("ab", [("x" * 1_000_000, 1), ("y", 2)])
    assert len(lines[2]) > 1_000_000 and len(lines[3]) < 300


def test_streamed_formats_import_nothing_heavy():
    script = (
        "import io, sys; from squeal.formats.rows import FORMATS, write_rows\n"
        "for format in FORMATS[1:]: write_rows('a', [(1,)], format, io.StringIO())\n"
        "print({'rich', 'apsw', 'openpyxl', 'ada_url'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
