import pytest

from squeal.document import limits
from squeal.document.elements import check_selector
from squeal.errors import ProgrammingError
from squeal.relations.element import matches
from tests.document import stored


def test_each_selector_numbers_its_matches():
    body = "<p class='a  é' hidden>one<br>two<p>three<template><p>inert</template>".encode()
    assert [row for selector in ("p", "h1", "p > br") for row in matches(stored(body), selector)] == [
        ("p", 1, "one two", '<p class="a  é" hidden="">one<br>two</p>', '{"class": "a  é", "hidden": ""}'),
        ("p", 2, "three", "<p>three<template><p>inert</p></template></p>", "{}"),
        ("p > br", 1, "", "<br>", "{}"),
    ]


def test_each_selector_has_its_own_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    document = stored(b"<p><p><p><hr>")
    assert [len(matches(document, selector)) for selector in ("p", "hr")] == [2, 1]


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("", "expected a selector"),
        ("a[", r"'a\[' is not a CSS selector: expected an identifier at position 2"),
        ("//a", "XPath"),
        ("a::text", "its text or its attribute"),
        ("p:contains(tea)", "LIKE"),
        ("a[href=/x]", "in quotes"),
        ("a " * 1001, "2,000 characters"),
    ],
)
def test_a_bad_selector_says_what_is_wrong(selector, message):
    with pytest.raises(ProgrammingError, match=message):
        check_selector(selector)


def test_a_good_selector_passes():
    assert check_selector("ul > li:not(.x):has(a[href^='/']), h1") is None


def test_only_the_columns_that_are_read_count_towards_the_limit(server, web, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 1000)
    server.pages["http://a.test/"] = "<div>" * 50 + "x"
    asked = "FROM element WHERE url = 'a.test' AND selector = 'div'"
    assert web.execute(f"SELECT count(text) {asked}").fetchall() == [(50,)]
    cursor = web.execute(f"SELECT count(html) {asked}")
    assert cursor.fetchall()[0][0] < 50 and "the limit for one page" in cursor.notices[0]
