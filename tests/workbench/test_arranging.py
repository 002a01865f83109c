import apsw
import pytest

from squeal.connection.operation import Table
from squeal.ui.arranging import Arrangement, arrange
from squeal.ui.picture import MOST_NODES, Neighbour, nodes

ROWS = [
    ("Über lamp", "desk", 10, "http://a.test/1"),
    ("arc lamp", "floor", 2.5, "http://a.test/2"),
    ('100% "wool" rug', None, None, "http://b.test/x_y"),
    ("Bulb", "desk", -1, 7),
]
TABLE = Table("rows", ["name", "kind of", "price", "name"], ROWS)


def places(**chosen):
    return [ROWS.index(row) for row in arrange(TABLE, None, Arrangement(**chosen), 0, 10).rows]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("LAMP", [0, 1]),
        ("über desk", [0]),
        ("-lamp", [2, 3]),
        ("-1", [3]),
        ('"arc lamp"', [1]),
        ("0%", [2]),
        ("x_y", [2]),
        ("http://a.test", [0, 1]),
        ("price>2", [0, 1]),
        ("price<=-1", [3]),
        ("-price>2", [2, 3]),
        ("price >= 2.5 lamp", [0, 1]),
        ("name: bulb", [3]),
        ('"kind of"!=desk', [1, 2]),
        ("price!=null", [0, 1, 3]),
        ("price=null", [2]),
        ('"kind of"=desk name:u', [3]),
        ('name="100% ""wool"" rug"', [2]),
        ('name_2="7"', [3]),
        ("'); DROP TABLE answer; --", []),
        ('"', [2]),
    ],
)
def test_filters(words, expected):
    assert places(filter=words) == expected


@pytest.mark.parametrize(
    ("values", "words", "expected"),
    [
        (["9", "100", "n/a", None, 50, "12 or so"], "a>10", ["100", 50]),
        (["9", "100", "n/a"], "-a>10", ["9", "n/a"]),
        (["2019-05-01", "2021-05-01"], "a>2020", ["2021-05-01"]),
        (["007", "7"], "a=007", ["007"]),
        ([b"\xff\x00", "x", 1], 'a="ff00"', [b"\xff\x00"]),
        ([b"\xff\x00", "x"], "ff0", [b"\xff\x00"]),
    ],
)
def test_a_column_of_mixed_values_is_filtered_as_it_is_shown(values, words, expected):
    table = Table("rows", ["a"], [(value,) for value in values])
    assert [value for (value,) in arrange(table, None, Arrangement(words), 0, 10).rows] == expected


def test_sorting_ignores_case_and_puts_nulls_last():
    assert places(sort="name")[:3] == [2, 1, 3]
    assert (places(sort="price"), places(sort="price", order="desc")) == ([3, 1, 0, 2], [0, 1, 3, 2])
    assert places(sort="gone") == [0, 1, 2, 3]


def test_groups_are_counted_and_summed():
    found = arrange(TABLE, None, Arrangement(group="kind of"), 0, 1)
    assert (found.columns, found.total, found.rows) == (["kind of", "count", "total_price"], 3, [("desk", 2, 9)])


def test_the_sql_runs_over_the_source():
    source = "SELECT 1 AS a, 'x' AS a UNION ALL SELECT 2, 'y' -- the end"
    found = arrange(Table("rows", ["a", "a"], [(1, "x"), (2, "y")]), source, Arrangement("a>1"), 0, 10)
    assert apsw.Connection(":memory:").execute(found.sql).fetchall() == found.rows == [(2, "y")]


def test_the_picture_counts_every_link_in_a_few_nodes():
    links = [Neighbour(f"http://a.test/docs/{n % 3}/{n % 900}", "x", "ok", "main") for n in range(2000)]
    links += [Neighbour(f"http://h{n}.test/", "y", "error" if n % 2 else None, "nav") for n in range(500)]
    links += [Neighbour("mailto:me@a.test", "mail", None, "footer")]
    found = nodes("http://a.test/", links)
    assert len(found) == MOST_NODES
    assert [(node.label, node.pages) for node in found[:3]] == [(f"a.test/docs/{n}/", 300) for n in range(3)]
    assert [sum(column) for column in zip(*(node[3:] for node in found), strict=True)] == [2501, 1401, 900, 250, 0, 251]
