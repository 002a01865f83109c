"""Who gets to hear of a bookmark."""

import pytest

from tests.bookmarks.feeder import keep, link_list, names, url
from tests.server import Reply

ALIVE, DEAD = "http://sea.example/", "http://sea.example/lost"


@pytest.fixture
def web(server, connect):
    server.pages["http://find.test/search"] = Reply('{"results": []}')
    server.pages[ALIVE] = "<title>Mine</title>" + link_list("http://sky.example/")
    return connect(
        helpers="local,searxng,wayback",
        searxng_url="http://find.test",
        wayback_url="http://find.test",
        allow_partial=True,
    )


def sent(server):
    return " ".join(target for target in server.requested if "find.test" in target)


def test_a_check_tells_the_helpers_nothing_of_a_private_bookmark(server, web):
    keep(web, {"Health": "http://sea.example/diagnosis"}, flags=("private",))
    keep(web, {"Sea": DEAD})
    assert len(web.check_bookmarks(ask_helpers=True).dead) == 2
    assert ("lost" in sent(server), "diagnosis" in sent(server)) == (True, False)


def test_no_other_owner_is_offered_a_private_bookmark(web):
    keep(web, {"Health": "secret"}, owner="ann", flags=("private",))
    keep(web, {"Health": "both open", "Other": "x y"}, owner="ann")
    keep(web, {"Mine": "both"})
    assert names(web.recommend(method="givealink"))[0] == "open"
    assert url("secret") not in [page.url for page in web.similar(url("both"), "givealink") + web.recommendations()]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT s.url FROM {} b JOIN similar s ON s.seed_url = b.url",
        "SELECT m.url FROM {} b JOIN moved m ON m.old_url = b.url",
        "SELECT captured_at FROM snapshot WHERE url IN (SELECT url FROM {} LIMIT 2)",
        "SELECT h.url FROM {} b JOIN page p USING (url) JOIN homepage h ON h.name = p.title",
        "SELECT r.url FROM {} b JOIN page p USING (url) JOIN rcontains r ON r.value = p.title",
        "SELECT url FROM rcontains WHERE value = (SELECT min(title) FROM {})",
    ],
)
def test_a_join_asks_the_helpers_only_about_a_copy(server, web, sql):
    keep(web, {"Sea": f"{ALIVE} {DEAD}"})
    web.execute(sql.format("bookmark"))
    assert not sent(server)
    web.execute("CREATE TABLE asked AS SELECT url, title FROM bookmark")
    web.execute(sql.format("asked"))
    assert sent(server)


def test_a_join_still_counts_as_asking_for_links(web):
    keep(web, {"Sea": ALIVE})
    web.execute("SELECT dest_url FROM bookmark b JOIN link l ON l.source_url = b.url")
    assert web.execute("SELECT dest_url FROM link").fetchall() == [("http://sky.example/",)]
