import time

import pytest

from squeal import urls
from squeal.helpers.peering.group import PrivacyRules
from squeal.mining.vectors import term_id
from squeal.peer.idle import IdleCrawl, IdleCrawler
from squeal.peer.sharing import ShareOptions, shared_pages
from squeal.store import bookmarks, peers, user_tables
from squeal.store.bookmarks import Bookmark
from tests.peers.harness import ask, found, having, page, query, saying, search
from tests.server import Reply, redirect

# The test server is the proxy for all of these, and forwards nothing.
SITE, TARGET = "http://example.org/", "http://example.net/holts"
OPEN = SITE + "open"
SECRETS = {
    "bookmarked": SITE + "bookmarked",
    "landed": SITE + "landed",
    "noindex": SITE + "noindex",
    "header": SITE + "header",
    "password": "http://me:pw@example.org/password",
    "token": SITE + "reset?access_token=1",
    "withheld": SITE + "drafts/a",
    "intranet": "http://wiki.internal/plans",
    "resolved": "http://intra.example.org/",
    "table": "http://example.com/row",
}
EVERYTHING = ShareOptions(sites=(SITE,), crawls=True, withheld=(SITE + "drafts",))


def shared(web, **choice):
    return [one.url for one in shared_pages(web._store, web.settings, ShareOptions(**choice))]


@pytest.fixture
def ana(fill, server):
    """Each secret page has the word otter, a word of its own, a link to the target and one to the open page."""
    pages = {
        url: page("Otter", f"otter word{name}", (TARGET, "holts"), (OPEN, "gossip")) for name, url in SECRETS.items()
    }
    pages[SECRETS["noindex"]] += '<meta name="robots" content="noindex">'
    pages[SECRETS["header"]] = Reply(pages[SECRETS["header"]], headers={"X-Robots-Tag": "noindex"})
    server.pages[SITE + "password"] = pages[SECRETS["password"]]
    server.pages[SECRETS["table"]] = pages.pop(SECRETS["table"])
    web = fill(
        "ana", pages | {OPEN: page("Rivers", "otter", (TARGET, "holts")), SITE + "old": redirect(SITE + "landed")}
    )
    web.execute("CREATE TABLE mine AS SELECT ? AS url", [SECRETS["table"]])
    web.execute("SELECT title FROM mine JOIN page USING (url)")
    bookmarks.add(web._store, "me", [Bookmark("https://www.example.org/bookmarked/"), Bookmark(SITE + "old")])
    user_tables.remember_hosts(web._store, user_tables.PAGES, ["intra.example.org"])
    stored = web.execute("SELECT url FROM page WHERE title = 'Otter'").fetchall()
    assert set(map(urls.normalize, SECRETS.values())) <= {url for (url,) in stored}
    return web


def test_nothing_is_shared_unless_chosen(ana, lab):
    (own,) = ask(lab.peer("ana"), query()).contributions
    assert (own.results, own.profile, own.related, own.quality) == ((), {}, (), 0)


def test_secrets_show_in_no_result_backlink_or_profile(ana, lab):
    address = lab.peer("ana", EVERYTHING)
    assert found(address, "search", "otter") == found(address, "backlinks", TARGET) == [OPEN]
    assert found(address, "search", "gossip") == found(address, "backlinks", OPEN) == []
    (own,) = ask(address, query()).contributions
    assert own.profile.keys() == set(map(term_id, ["river", "otter", "holt"])) >= set(own.related)


def test_a_score_does_not_depend_on_other_pages(ana, fill, lab, server):
    fill("bo", {OPEN: server.pages[OPEN]})
    one, other = (ask(lab.peer(name, EVERYTHING), query()).contributions[0] for name in ("ana", "bo"))
    assert one[2:] == other[2:]


def test_what_is_named_is_shared_but_for_noindex_and_credentials(ana):
    names = ("bookmarked", "landed", "withheld", "intranet", "resolved", "table")
    assert shared(ana, sites=tuple(SECRETS.values())) == sorted(SECRETS[name] for name in names)
    assert shared(ana, sites=("http://wiki.internal/other",), crawls=True) == [SECRETS["withheld"], OPEN]
    bookmarks.add(ana._store, "me", [Bookmark(SECRETS["landed"], flags=("private",))])
    assert shared(ana, bookmarks=True) == [SECRETS["bookmarked"]]


def test_the_preview_lists_the_pages_and_points_out_slips(ana, cli):
    choice = ["--share", "example.org/open", "--share", "exampel.org", "--withhold", "example.org/draft"]
    status, out, notes = cli("peer", "--preview", "--db", "ana.db", "--quiet", *choice, "--share-topic", "seas")
    assert (status, out.split()) == (0, ["url", OPEN])
    for note, slip in zip(notes.splitlines(), ("exampel.org", "example.org/draft", "seas"), strict=True):
        assert slip in note


@pytest.mark.parametrize("withheld", ["http://example.org/drafts/", "https://www.example.org/Drafts"])
def test_withholding_covers_every_spelling_that_sharing_does(fill, withheld):
    kept = ["www.example.org/drafts/a", "example.org:8080/drafts/a", "example.org/%64rafts/a", "example.org/drafts"]
    others = [SITE + "draftsman", "http://myexample.org/drafts/a"]
    web = fill("ana", {url: page("Otter") for url in [*(f"http://{url}" for url in kept), *others]})
    assert len(shared(web, crawls=True)) == 6
    assert shared(web, crawls=True, withheld=(withheld,)) == others


def test_crawls_of_private_hosts_alone_are_pointed_out(fill, cli):
    fill("ana", {SECRETS["intranet"]: page("Plans")})
    assert "needs --share HOST" in cli("peer", "--preview", "--db", "ana.db", "--share-crawls")[2]


def test_a_topic_shares_the_pages_of_its_crawl(ana):
    ana.crawl(OPEN, topic="rivers", max_pages=1)
    assert (shared(ana, topics=("rivers",)), shared(ana, topics=("seas",))) == ([OPEN], [])


def test_a_page_is_withheld_as_soon_as_it_is_bookmarked_or_says_noindex(fill, lab):
    pages = {url: page("Otter", "", (TARGET, "holts")) for url in (OPEN, SITE + "b")}
    web = fill("ana", pages)
    address = lab.peer("ana", EVERYTHING)
    assert found(address, "backlinks", TARGET) == sorted(pages)
    bookmarks.add(web._store, "me", [Bookmark(OPEN)])
    fill("ana", {SITE + "b": page("Otter", head='<meta name="robots" content="noindex">')}, max_age=0)
    assert found(address, "backlinks", TARGET) == found(address, "search", "otter") == []


def test_a_shared_page_gives_away_no_private_address(fill, lab):
    inside = "http://db.internal/x"
    text = "See otter at http://me:pw@example.net/ or 10.1.2.3 or https://example.net/?token=1 or example.com now"
    fill("ana", {OPEN: page(f"Otter {inside}", text, (inside, "db"), (TARGET, inside))})
    address = lab.peer("ana", EVERYTHING)
    ((result,),) = [part.results for part in ask(address, query()).contributions]
    assert (result.title, result.snippet) == ("Otter …", "See otter at … or … or … or example.com now db …")
    assert ask(address, query("backlinks", TARGET)).contributions[0].results[0].title == "…"
    assert found(address, "backlinks", inside) == found(address, "search", "db.internal") == []


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("sea otters 10.5 example.org", False),
        ("http://rivers.test/a", False),
        ("http://wiki.lan/plans", False),
        ("http://me:pw@wiki.lan/", True),
        ("see printer.lan", True),
        ("http://192.168.0.1/", True),
        ("http://[::1]:8000/", True),
        ("http://intranet/", True),
        ("intra.example.org budget", True),
        ("https://example.org/?a=1&X-Amz-Signature=2", True),
    ],
)
def test_what_is_secret(text, is_secret):
    assert PrivacyRules(frozenset(["wiki.lan"]), frozenset(["intra.example.org"])).mentions_secret(text) == is_secret


def test_the_idle_crawl_follows_bookmarks_and_searches_and_keeps_that_to_itself(lab, member, server):
    server.pages |= {
        SITE: page("Kelp", "kelp", (SITE + "forests", "kelp forests")),
        SITE + "forests": page("Kelp forests", "kelp"),
        TARGET: page("Holts", "otter"),
    }
    colleague, _ = lab.impostor(saying(having("bo", TARGET, f"{server.url}/inside")))
    web = member(colleague, helpers="local,peers,searxng", searxng_url="http://find.test")
    marks = [Bookmark(SITE), Bookmark("http://wiki.internal/"), Bookmark(SITE + "diary", flags=("private",))]
    bookmarks.add(web._store, "me", [mark._replace(folder=("Sea", "Kelp")) for mark in marks])
    search(web)
    with IdleCrawler(web.settings, max_pages=10) as crawler:
        assert [crawler.crawl_next() for _ in range(3)] == [
            "idle crawl for “otter”: 1 fetched, 0 failed",
            "idle crawl for “Kelp”: 2 fetched, 0 failed",
            None,
        ]
    assert server.requested == [TARGET, SITE, SITE + "forests"]
    assert shared(web, sites=(SITE + "forests", TARGET), crawls=True, topics=("otter", "Kelp")) == []
    assert shared(web, idle_crawls=True) == [TARGET, SITE + "forests"]


def test_pages_are_withheld_while_an_idle_crawl_runs_and_after_it_crashed(fill):
    web = fill("ana", {OPEN: page("Before")})
    peers.begin_idle_crawl(web._store)
    fill("ana", {SITE + "during": page("During")})
    assert (shared(web, crawls=True), shared(web, idle_crawls=True)) == ([OPEN], [])
    peers.end_idle_crawl(web._store, None)
    fill("ana", {SITE + "then": page("Afterwards")})
    assert shared(web, crawls=True) == [OPEN, SITE + "then"]
    assert shared(web, idle_crawls=True) == []
    assert shared(web, idle_crawls=True, crawls=True) == [SITE + "during", OPEN, SITE + "then"]


def test_a_repeated_search_keeps_its_place(web, monkeypatch):
    for moment, words in enumerate(("otter", "kelp", "otter")):
        monkeypatch.setattr(peers, "now", moment.__int__)
        peers.record_search(web._store, words)
    assert peers.searches(web._store) == ["kelp", "otter"]


def test_a_peer_crawls_when_idle_and_then_shares_if_asked_to(fill, lab, server):
    server.pages |= {SITE: page("Kelp", "", (OPEN, "kelp")), OPEN: page("Kelp forests")}
    bookmarks.add(fill("ana", {})._store, "me", [Bookmark(SITE, folder=("Kelp",))])
    address = lab.peer("ana", ShareOptions(idle_crawls=True), idle=IdleCrawl(0.01), proxy=server.url, delay=0)
    while not found(address, "search", "kelp"):
        time.sleep(0.2)
    assert found(address, "search", "kelp") == [OPEN]
