"""What a topical crawl reads from a URL."""

import pytest

from squeal.crawl.topical.addresses import name_words, shared_folder


@pytest.mark.parametrize(
    ("path", "expected"),
    [("otters/index.html", ["otters"]), ("otters/", ["otters"]), ("wiki/St.Louis", ["st", "louis"]), ("", [])],
)
def test_the_name_of_a_page(path, expected):
    assert name_words(f"http://a.test/{path}") == expected


@pytest.mark.parametrize(
    ("folder", "expected"), [("2019/04", []), ("blog/2019", ["a.test", "blog"]), ("15/sql", ["a.test", "15", "sql"])]
)
def test_a_date_is_not_a_folder_of_the_topic(folder, expected):
    assert shared_folder([f"http://a.test/{folder}/{name}" for name in ("one", "two")]) == expected
