"""`squeal search` reads a page's own text, and settles for most of the words."""

import pytest

from squeal.language.listener import GatheringListener
from tests.ask.test_passages import SITE


@pytest.fixture
def search(server, web):
    server.pages.update(SITE)
    web.crawl("a.test")

    def run(words):
        listener = GatheringListener()
        found = web.search(words, listener=listener)
        return [result.url.removeprefix("http://a.test") for result in found], " ".join(listener.notices)

    return run


@pytest.mark.parametrize(("word", "pages"), [("walrus", 3), ("zebra", 3)])
def test_menus_and_footers_count_for_rcontains_alone(search, web, word, pages):
    found, notices = search(word)
    assert found == [] and f"counting menus and footers, {pages} pages would match" in notices
    assert web.execute("SELECT count(*) FROM rcontains WHERE value = ?", [word]).fetchone() == (pages,)


def test_pages_with_all_the_words_come_alone(search):
    found, notices = search("new shell")
    assert found == ["/crabs"] and "most of" not in notices


def test_failing_that_pages_with_most_of_them_do(search):
    found, notices = search("what is the new hard moon range")
    assert found == ["/tides", "/crabs"] and "these have most of the words" in notices
    assert search("moon otter seal")[0] == []


def test_what_is_quoted_stays_required(search):
    assert search('"hard" new moon range')[0] == ["/crabs"]
    assert search('"moon full" range greatest')[0] == []
    assert search("moon site:b.test")[0] == []
