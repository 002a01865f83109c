"""The Python methods that give the parts of one page behave alike."""

import pytest

from squeal import DataError, ProgrammingError
from squeal.language.listener import GatheringListener

URL = "http://a.test/"
METHODS = ["article", "sections", "entities", "next_page", "pagination"]


@pytest.mark.parametrize("method", METHODS)
def test_a_page_that_cannot_be_read_is_an_error(server, web, method):
    with pytest.raises(DataError, match=r"cannot read http://a\.test/: .*404"):
        getattr(web, method)("a.test")


@pytest.mark.parametrize("method", METHODS)
def test_the_listener_hears_of_a_page_that_needs_scripts_and_it_is_requested_once(server, web, method):
    server.pages[URL] = "<div id=root></div><script src=/app.js></script>"
    listener = GatheringListener()
    getattr(web, method)(URL, listener=listener)
    assert "JavaScript" in " ".join(listener.notices)
    assert len(server.requested) == 1


def test_an_article_without_text_says_so(server, web):
    server.pages[URL] = "<title>Tides</title>"
    listener = GatheringListener()
    assert web.article(URL, listener=listener).title == "Tides"
    assert "it has no text" in " ".join(listener.notices)


def test_a_limit_of_no_pages_is_refused(web):
    with pytest.raises(ProgrammingError, match="limit"):
        web.pagination(URL, 0)
