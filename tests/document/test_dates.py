"""Dates as people write them."""

import pytest

import squeal
from squeal.document.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-04",
        "2024-03-04T23:30:00-08:00",
        "2024/3/4 10:00",
        "2024. 3. 4.",
        "20240304",
        "20240304T101500Z",
        "March 4, 2024",
        "Posted on Mon, Mar. 4th 2024 at 10:30 pm",
        "Mon, 04 Mar 2024 10:00:00 GMT",
        "Mon Mar  4 10:00:00 UTC 2024",
        "04/Mar/2024:10:00:00 +0000",
        "the 4th of March, 2024",
        "4\xa0March\n     2024",
        "4-Mar-24",
        "Mar 4 '24",
        "2024-Mar-04",
        "04.03.2024",
        "Montag, 4. März 2024",
        "lun. 4 mars 2024",
        "4 de marzo de 2024",
        "4 de março de 2024",
        "4 mrt. 2024",
        "4 marca 2024",
        "4 марта 2024 г.",
        "4 MART 2024",
        "4. maaliskuuta 2024",
        "2024. március 4.",
        "2024年3月4日",
        "２０２４年３月４日",
        "2024년 3월 4일",
        "ngày 4 tháng 3 năm 2024",
        "٤ مارس ٢٠٢٤",
        "4 मार्च 2024",
        "4 March 2024 (2024-03-04)",
    ],
)
def test_ways_to_write_one_day(text):
    assert parse_date(text) == "2024-03-04"


@pytest.mark.parametrize(
    "text",
    [
        *("", "yesterday", "3 days ago", "2024", "March 2024", "March 4", "Mar 4, 10:30", "1709546400"),
        *("03/04/2024", "13/04/24", "1.2.24", "10.1.2.2024", "555-12-2024-7", "5 apples 2024", "4 jui 2024"),
        *("30 February 2024", "2024-13-01", "0000-00-00", "4/3/2567"),
        *("3–5 March 2024", "3 - 5 March 2024", "March 3-5, 2024", "1 May 2024 to 3 May 2024"),
        *("28 Feb - 3 March 2024", "February 28 to March 3, 2024", "28. Februar – 3. März 2024"),
    ],
)
def test_what_is_not_surely_one_day_is_null(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    ("text", "order", "day"),
    [
        ("13/04/2024", None, "2024-04-13"),
        ("04/13/2024", None, "2024-04-13"),
        ("4/4/2024", None, "2024-04-04"),
        ("03/04/2024", "dmy", "2024-04-03"),
        ("03/04/2024", "mdy", "2024-03-04"),
        ("03.04.2024", "mdy", "2024-03-04"),
        ("03/04/05", "ymd", "2003-04-05"),
        ("3/4/69", "dmy", "1969-04-03"),
        ("13/04/2024", "mdy", None),
        ("2024-03-04", "dmy", "2024-03-04"),
    ],
)
def test_the_order_of_numbers(text, order, day):
    assert parse_date(text, order) == day


def test_the_sql_function(web):
    sql = "SELECT parse_date('1er août 2023'), parse_date('3/4/2024', 'dmy'), parse_date(20240304), parse_date(NULL)"
    assert web.execute(sql).fetchall() == [("2023-08-01", "2024-04-03", "2024-03-04", None)]
    with pytest.raises(squeal.ProgrammingError, match="'dmy', 'mdy' or 'ymd', not '%d/%m'"):
        web.execute("SELECT parse_date('3/4/2024', '%d/%m')").fetchall()


def test_a_short_year_that_may_be_of_either_century_is_unsure():
    days = [parse_date(f"14-Jul-{year}") for year in (29, 30, 55, 68, 69)]
    assert days == ["2029-07-14", None, None, None, "1969-07-14"]
    assert parse_date("14/07/55", "dmy") is None
