"""Regular expressions, statistics and series."""

import statistics

import pytest

import squeal
from squeal import ProgrammingError


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (r"regexp_extract('Lamp no. 42, 7 left', '\d+')", "42"),
        (r"regexp_extract('Lamp no. 42, 7 left', '(\d+) left')", "7"),
        (r"regexp_extract('a=1', '(\w)=(\d)', 2)", "1"),
        (r"regexp_extract('a=1', '(\w)=(\d)', 0)", "a=1"),
        (r"regexp_extract('a=1', '=(?P<n>\d)', 'n')", "1"),
        (r"regexp_extract(2024, '\d\d$')", "24"),
        ("regexp_extract('a', 'b')", None),
        ("regexp_extract(NULL, 'b')", None),
        (r"regexp_replace('1 2  3', '\s+', '-')", "1-2-3"),
        (r"regexp_replace('Byron, Ada', '(\w+), (\w+)', '\2 \1')", "Ada Byron"),
        ("regexp_replace('a', 'a', NULL)", None),
        ("(SELECT median(value) FROM json_each('[1, 9, null, 2, 4]'))", 3.0),
        ("(SELECT stddev(value) FROM json_each('[1e9, 1000000001, null, 1000000002]'))", 1.0),
        ("stddev(5)", None),
        ("(SELECT group_concat(value) FROM generate_series(1, 4))", "1,2,3,4"),
        ("(SELECT group_concat(value) FROM generate_series(20, '0', -10))", "20,10,0"),
        ("(SELECT count(*) FROM generate_series(2, 1))", 0),
        ("(SELECT count(*) FROM generate_series(1, NULL))", 0),
        ("(SELECT count(*) FROM generate_series(1, 3) a, generate_series(1, a.value) b)", 6),
    ],
)
def test_values(web, expression, value):
    assert web.execute(f"SELECT {expression}").fetchall() == [(value,)]


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("SELECT regexp_extract('a', '(a')", r"\(a"),
        ("SELECT regexp_extract('b', '(a)', 2)", "no group 2"),
        (r"SELECT regexp_replace('a', 'a', '\3')", "'a'"),
        ("SELECT stddev('$4')", r"\$4.*number\("),
        ("SELECT * FROM generate_series(1)", "a start and a stop"),
        ("SELECT * FROM generate_series(1, 2.5)", r"2\.5"),
    ],
)
def test_errors_name_the_cause(web, sql, named):
    with pytest.raises(squeal.Error, match=named):
        web.execute(sql)


def test_stddev_in_a_moving_window(web):
    sql = "SELECT stddev(value * value) OVER (ROWS 2 PRECEDING) FROM generate_series(1, 5)"
    assert web.execute(sql).fetchall()[-1] == (pytest.approx(statistics.stdev([9, 16, 25])),)


def test_a_series_binds_numbered_pages(server, web):
    server.pages |= {f"http://a.test/?p={n}": f"<title>{n}</title>" for n in range(1, 9)}
    sql = "SELECT title FROM generate_series(1, 3) JOIN page ON url = 'a.test/?p=' || value ORDER BY value"
    assert web.execute(sql).fetchall() == [("1",), ("2",), ("3",)]
    assert len(server.requested) == 3


def test_the_users_own_names_win(web):
    web.execute("CREATE TABLE generate_series AS SELECT 7 AS n; DEFFUNC stddev(x) x + 1")
    assert web.execute("SELECT stddev(n) FROM generate_series").fetchall() == [(8,)]


def test_stddev_of_huge_numbers(web):
    assert web.execute("SELECT stddev(value * 1e200) FROM generate_series(1, 3)").fetchone() == (pytest.approx(1e200),)


@pytest.mark.parametrize(
    ("call", "named"),
    [("regexp_extract('a', '(?au)a')", r"\(\?au\)a"), (r"regexp_replace('a', 'a', '\q')", "replacement")],
)
def test_an_error_names_the_argument_that_is_wrong(web, call, named):
    with pytest.raises(ProgrammingError, match=named):
        web.execute(f"SELECT {call}").fetchall()
