from itertools import groupby

import pytest

from squeal.document import cells
from tests.document import stored


def read(markup):
    return stored(markup.encode()).cells()


def grid(markup):
    return ["|".join(cell[4] for cell in row) for _, row in groupby(read(markup), lambda cell: cell[:2])]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td rowspan=2>North<td>3<tr><td>4<tfoot><tr><td>Sum<td>7", ["North|3", "North|4", "Sum|7"]),
        ("<tfoot><tr><td>last<tbody><tr><td>first", ["first", "last"]),
        ("<td rowspan=0>a<td>1<tr><td>2<tr><tbody><td>b", ["a|1", "a|2", "a", "b"]),
        ("<td rowspan=9>a<tbody><td>b", ["a", "b"]),
        ("<td colspan=' 2px'>a<td colspan=0>b<td colspan=-1 rowspan=x>c<tr><td>d", ["a|a|b|c", "d"]),
        ("<td>a<td rowspan=2>b<tr><td colspan=3>c", ["a|b", "c|b|c"]),
        ("<tr><th>a<th>b<tr><th>c<th>d", ["a|b", "c|d"]),
        ("<thead><td>a", ["a"]),
        ("<tr><th>Name<td><tr><th>Age<td>3", ["Name|", "Age|3"]),
        ("<tr><tr><th>head<tr><td>a<tr><th>section<tr><td>b<br>c", ["a", "section", "b c"]),
    ],
)
def test_layout(rows, expected):
    assert grid(f"<table>{rows}</table>") == expected


@pytest.mark.parametrize(
    ("header", "headings"),
    [
        ("", [None, None, None]),
        ("<thead><td>A<td>B</thead>", ["A", "B", None]),
        ("<tr><td><th>B<th>C", [None, "B", "C"]),
        ("<tr><th rowspan=2>Town<th colspan=2>Rain<tr><th>May<th>June", ["Town", "Rain / May", "Rain / June"]),
    ],
)
def test_headings(header, headings):
    rows = read(f"<table>{header}<tr><td>1<td>2<td>3")
    assert rows == [(1, 1, column, heading, str(column)) for column, heading in enumerate(headings, 1)]


def test_nested_tables_stand_alone():
    assert read("<table><td>a<table><td>inner</table>b<tr><td>c</table><table><td>next") == [
        (1, 1, 1, None, "a b"),
        (1, 2, 1, None, "c"),
        (2, 1, 1, None, "inner"),
        (3, 1, 1, None, "next"),
    ]


def test_span_bombs_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr(cells, "MAX_ROWS", 5000)
    bomb = f"<table><td colspan={'9' * 5000} rowspan=0>x" + "<tr>" * 1000 + "</table>"
    rows = read(bomb * 3)
    assert (len(rows), rows[-1]) == (5000, (1, 5, 1000, None, "x"))
