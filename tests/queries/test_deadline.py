"""A call that is told to stop fetching answers from what it has, and says so."""

import pytest

from squeal import PartialAnswer
from squeal.pages.job import TIME_IS_UP, Job
from squeal.pages.policy import Policy
from squeal.settings import Settings
from tests.server import Reply


def slow(web):
    """Return a page during whose request the deadline comes, the first time."""
    calls = []

    def answer(handler):
        calls.append(handler.path)
        if len(calls) == 1:
            web.stop_fetching()
        return Reply("<p>otters", wait=3 * (len(calls) == 1))

    return answer


def test_a_topical_crawl_keeps_its_frontier(server, web):
    server.pages["http://a.test/"] = "<p>otters <a href=/1>otters</a> <a href=/2>seals</a>"
    server.pages |= {"http://a.test/1": slow(web), "http://a.test/2": "<p>seals"}
    stopped = web.crawl("a.test", topic="otters")
    assert (stopped.complete, stopped.waiting, "deadline" in stopped.stopped) == (False, 2, True)
    resumed = web.crawl("a.test", topic="otters")
    assert (resumed.resumed, resumed.complete, len(resumed.topical.pages)) == (True, True, 3)


def test_evidence_that_the_deadline_cut_off_gets_a_notice():
    job = Job(Policy(Settings(), 0))
    job.time_is_up.set()
    with job.optional():
        job.skip(["http://a.test/"])
    assert (job.partial_reasons, job.notices) == ([], [f"some pages were not read: {TIME_IS_UP}"])


@pytest.mark.parametrize(
    ("url", "sql"),
    [
        ("http://a.test/", "SELECT title FROM page WHERE url = 'a.test'"),
        ("http://a.test/sitemap.xml", "SELECT * FROM sitemap WHERE site = 'a.test'"),
        ("http://hn.test/search", "SELECT url FROM rcontains WHERE value = 'otters'"),
    ],
)
def test_a_request_in_flight_is_not_waited_for(server, connect, url, sql):
    web = connect(proxy=server.url, helpers="hackernews", hackernews_url="http://hn.test")
    server.pages[url] = slow(web)
    with pytest.raises(PartialAnswer, match="deadline"):
        web.execute(sql).fetchall()
