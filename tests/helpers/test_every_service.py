"""Each outside service, asked in SQL, when it is paged, empty, slow or malformed."""

import json

import pytest

import squeal
from squeal.helpers.services import BUILT_IN
from tests.helpers.harness import KEY, PATHS, as_json, parameters
from tests.net.harness import raw
from tests.server import Answering, Reply

FIRST, SECOND = "https://example.org/aardvark", "https://example.org/otter"
QUERIES = {
    "search": "SELECT value, count(*) FROM rcontains WHERE value IN (?, ?) AND helper = ? GROUP BY 1",
    "backlinks": "SELECT dest_url, count(*) FROM rlink WHERE dest_url IN (?, ?) AND helper = ? GROUP BY 1",
    "snapshots": "SELECT url, count(*) FROM snapshot WHERE url IN (?, ?) GROUP BY 1",
}
CASES = [(service.name, ability) for service in BUILT_IN for ability in service.abilities if service.name in PATHS]
pytestmark = pytest.mark.parametrize(("name", "ability"), CASES)


# A stand-in gets a request's parameters, the URL that it is about, and two pages of results, which are numbers.


def wikipedia(asked, url, pages):
    page = int(asked.get("next", 0))
    rows = [{"title": str(n), "url": url} for n in pages[page]]
    return {"query": {asked["list"]: rows}} | ({} if page else {"continue": {"next": 1}})


def hackernews(asked, url, pages):
    return {"hits": [{"objectID": str(n), "url": url} for n in pages[int(asked["page"])]], "nbPages": 2}


def wayback(asked, url, pages):
    is_first = "resumeKey" not in asked and asked["limit"] != "-1"
    rows = [[f"200{n}0101000000", url, "200"] for n in pages[not is_first]]
    return rows and [["timestamp", "original", "statuscode"], *rows, *[[], ["key"]] * is_first]


def marginalia(asked, url, pages):
    return {"results": [{"url": f"{url}/{n}"} for n in pages[int(asked["page"]) - 1]], "pages": 2}


def searxng(asked, url, pages):
    return {"results": [{"url": f"{url}/{n}"} for n in pages[asked["pageno"] != "1"]]}


def brave(asked, url, pages):
    page = int(asked["offset"])
    rows = [{"url": f"{url}/{n}"} for n in pages[page]]
    return {"query": {"more_results_available": not page}} | ({"web": {"results": rows}} if rows else {})


def stackexchange(asked, url, pages):
    page = int(asked["page"]) - 1
    return {"items": [{"item_type": "question", "question_id": n} for n in pages[page]], "has_more": not page}


def commoncrawl(asked, url, pages):
    """Its pages are the indexes of two crawls."""
    rows = [
        {"timestamp": f"200{n}0101000000", "status": "200", "filename": "a.gz", "offset": n, "length": 9}
        for n in pages["CC-1" in asked["path"]]
    ]
    return Reply("\n".join(map(json.dumps, rows))) if rows else as_json({"message": "No Captures found"}, 404)


@pytest.fixture
def ask(name, ability, server, connect):
    """Asks two questions, the first of which may get `trouble`. Returns their numbers of rows, and what was said."""

    def run(pages=([1, 2], [3]), trouble=None, **settings):
        def respond(target):
            if target.endswith("collinfo.json"):
                return as_json([{"id": "CC-0"}, {"id": "CC-1"}])
            url = FIRST if "aardvark" in target else SECOND
            reply = (url == FIRST and trouble) or globals()[name](parameters(target) | {"path": target}, url, pages)
            return reply if isinstance(reply, Reply) or callable(reply) else as_json(reply)

        server.pages = Answering({}, respond)
        web = connect(helpers=name, brave_key=KEY, proxy=None, **{f"{name}_url": server.url}, **settings)
        try:
            cursor = web.execute(QUERIES[ability], [FIRST, SECOND, name][: QUERIES[ability].count("?")])
            rows, reasons, notices = cursor.fetchall(), [], cursor.notices
        except squeal.PartialAnswer as partial:
            rows, reasons, notices = partial.rows, partial.reasons, []
        return [dict(rows).get(url, 0) for url in (FIRST, SECOND)], list(reasons), " ".join(notices)

    return run


def test_every_page_is_read(ask):
    assert ask()[:2] == ([3, 3], [])


def test_an_empty_answer_is_complete_and_names_the_helper(ask, name):
    counts, reasons, notices = ask(pages=([], []))
    assert (counts, reasons) == ([0, 0], [])
    assert name in notices


def test_a_reply_that_never_comes_costs_one_question(ask, name):
    assert ask(trouble=Reply(wait=3), timeout=0.1)[:2] == ([0, 3], [f"{name}: no response within 0.3 s"])


TROUBLES = {
    "HTTP 504": Reply("<h1>Gateway Time-out</h1>", 504),
    "not JSON": Reply('{"results": [{"url": "https://exa'),
    "unexpected shape": as_json([7, 8]),
    "cut short": raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n[]"),
}


@pytest.mark.parametrize("why", TROUBLES)
def test_a_bad_reply_costs_one_question_and_is_not_stored(ask, name, why):
    counts, (reason,), _ = ask(trouble=TROUBLES[why])
    assert (counts, reason.startswith(name), why in reason) == ([0, 3], True, True)
    assert ask()[:2] == ([3, 3], [])
