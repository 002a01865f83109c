"""Each service against a stand-in that replies in its dialect."""

import json
import re
from datetime import datetime, timedelta

import pytest

from squeal.helpers.helper import Backlink, Hit, Rate, Snapshot
from squeal.helpers.services import BUILT_IN, Services
from squeal.helpers.services.wikipedia import Wikipedia
from squeal.settings import Settings
from tests.helpers.harness import KEY, OTHER, PATHS, TARGET, as_json, marginalia_page
from tests.server import Reply

CASES = [(service.name, ability) for service in BUILT_IN for ability in service.abilities if service.name in PATHS]
ITEM = "https://news.ycombinator.com/item?id="


@pytest.mark.parametrize(("name", "ability"), CASES)
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("Slow down", 429, {"Retry-After": 3600}), "HTTP 429"),
        (Reply("<h1>Bad request</h1>", 400), "HTTP 400"),
        (Reply("<h1>Maintenance</h1>"), "not JSON"),
        (Reply(b"\xff\xfe\xfd"), "not JSON"),
        (as_json({}), "unexpected shape"),
        (as_json(None), "unexpected shape"),
        (as_json([7, 8]), "unexpected shape"),
        (as_json({"hits": {}, "results": "", "items": {}, "web": {}, "query": {}}), "unexpected shape"),
    ],
)
def test_a_bad_reply_is_a_failure_and_is_not_stored(bench, name, ability, reply, reason):
    bench.serve(name, reply)
    assert getattr(bench, ability)(name) == []
    (failure,) = bench.job.state.failures
    assert failure.startswith(f"{name}: ")
    assert reason in failure
    assert bench.outside.stored(bench.job, ability) == []


@pytest.mark.parametrize(
    ("name", "ability", "reply"),
    [
        ("wikipedia", "search", {"query": {"search": []}}),
        ("wikipedia", "backlinks", {"query": {"exturlusage": []}}),
        ("hackernews", "search", {"hits": [], "nbPages": 0}),
        ("hackernews", "backlinks", {"hits": [], "nbPages": 0}),
        ("wayback", "snapshots", []),
        ("marginalia", "search", marginalia_page()),
        ("marginalia", "backlinks", marginalia_page()),
        ("searxng", "search", {"results": [], "unresponsive_engines": []}),
        ("brave", "search", {"query": {}}),
        ("brave", "search", {"query": {}, "web": {"results": []}}),
        ("stackexchange", "backlinks", {"items": [], "has_more": False}),
    ],
)
def test_an_empty_reply_is_a_complete_answer(bench, name, ability, reply):
    bench.serve(name, reply)
    assert getattr(bench, ability)(name) == []
    assert bench.job.state.failures == []


@pytest.mark.parametrize("service", BUILT_IN, ids=lambda service: service.name)
def test_the_catalogue_agrees_with_the_code(service):
    copy = type("Copy", (service.load(),), {"name": "copy", "base_url": "http://127.0.0.1"})
    services, settings = Services([copy]), Settings(helpers=("copy",))
    abilities = tuple(a for a in ("search", "backlinks", "snapshots") if services.choose(settings, a, None))
    assert (service.load().name, abilities, copy.conjunctive) == (
        service.name,
        service.abilities,
        service.conjunctive,
    )


@pytest.mark.parametrize(
    ("name", "parameter", "typed", "sent"),
    [
        ("wikipedia", "srsearch", 'intitle:a -b OR c* "d e?"~2', '"intitle:a" "-b" "OR" c "d e" 2'),
        ("hackernews", "query", '-otter "sea lion', '"-otter" sea lion'),
        ("marginalia", "query", "links:example.org ?x", '"links:example.org" "?x"'),
        ("searxng", "q", '!!g :fr "a !!w <3 b"', '"!!g" ":fr" "a w 3 b"'),
        ("brave", "q", "site:example.org NOT café&x=1", '"site:example.org" "NOT" "café&x=1"'),
    ],
)
def test_operators_are_sent_as_text(bench, name, parameter, typed, sent):
    bench.search(name, typed)
    assert bench.sent(parameter) == [sent]


@pytest.mark.parametrize(
    ("name", "longest", "too_long"),
    [
        ("marginalia", "a " * 11, "a " * 12),
        ("brave", "a " * 50, "a " * 51),
        ("brave", "a" * 400, "a" * 401),
        ("wikipedia", "a" * 300, "a" * 301),
        ("hackernews", "é" * 256, "é" * 257),
        ("searxng", "a" * 2000, "a" * 2001),
        ("searxng", "a", '"" !?'),
    ],
)
def test_a_query_that_would_be_discarded_fails_alone(bench, name, longest, too_long):
    job = bench.begin(name)
    bench.outside.search(job, [too_long])
    assert (len(job.state.failures), job.state.searches) == (1, 0)
    bench.outside.search(job, [longest])
    assert job.state.searches == 1


def wiki_rows(name, rows, **rest):
    return {"query": {name: rows}, **rest}


def test_wikipedia_pages_through_a_search(bench, server):
    first = {"title": "Sea otter (C++ & 100%?)", "snippet": 'An <span class="searchmatch">otter</span> &lt;3'}
    bench.serve(
        "wikipedia",
        wiki_rows("search", [first], **{"continue": {"sroffset": 1, "continue": "-||"}}),
        wiki_rows("search", [{"title": "Café/Été"}]),
    )
    assert bench.search("wikipedia") == [
        Hit(f"{server.url}/wiki/Sea_otter_(C%2B%2B_%26_100%25%3F)", first["title"], "An otter <3"),
        Hit(f"{server.url}/wiki/Caf%C3%A9/%C3%89t%C3%A9", "Café/Été", None),
    ]
    assert (bench.sent("sroffset"), bench.sent("continue")) == ([None, "1"], [None, "-||"])


def test_wikipedia_stops_at_its_last_offset(bench):
    bench.serve("wikipedia", wiki_rows("search", [{"title": "A"}], **{"continue": {"sroffset": 10_000}}))
    assert (len(bench.search("wikipedia")), bench.job.state.searches, bench.job.state.failures) == (1, 1, [])


def test_wikipedia_backlinks_go_past_an_empty_page_and_drop_longer_urls(bench, server):
    bench.serve(
        "wikipedia",
        wiki_rows("exturlusage", [], **{"continue": {"eucontinue": "9"}}),
        wiki_rows("exturlusage", [{"title": "A", "url": TARGET + "/#x"}, {"title": "B", "url": TARGET + "2"}]),
        wiki_rows("exturlusage", [{"title": title, "url": "http://example.org/otters"} for title in "AC"]),
    )
    assert bench.backlinks("wikipedia") == [Backlink(f"{server.url}/wiki/{title}", TARGET) for title in "AC"]
    assert bench.sent("euprotocol") == ["https", "https", "http"]
    assert set(bench.sent("euquery")) == {"example.org/otters"}


def test_wikipedia_reports_an_error_that_comes_as_a_success(bench):
    bench.serve("wikipedia", as_json({"error": {"code": "maxlag", "info": "Lagged"}}, 200, {"Retry-After": 90}))
    bench.search("wikipedia")
    assert bench.job.state.failures == ["wikipedia: maxlag: Lagged"]
    bench.search("wikipedia")
    assert "left alone" in bench.job.state.failures[0]
    assert len(bench.server.log) == 1


def test_wikipedia_goes_on_after_an_error_of_one_search(bench):
    bench.serve("wikipedia", {"error": {"code": "cirrussearch-backend-error"}}, wiki_rows("search", [{"title": "A"}]))
    assert [len(hits) for _, _, hits in bench.outside.search(bench.begin("wikipedia"), ["seal", "otter"])] == [0, 1]


def test_wikimedia_allows_more_to_those_who_give_a_contact():
    assert Wikipedia(Settings()).rate == Rate(10, 60)
    assert Wikipedia(Settings(contact="me@example.org")).rate == Rate(200, 60)
    assert Wikipedia(Settings(wikipedia_url="https://notwikipedia.org/api.php")).rate == Rate(200, 60)


def test_wikimedia_users_are_asked_for_a_contact(bench, monkeypatch):
    monkeypatch.setattr("squeal.helpers.services.wikipedia._WIKIMEDIA", re.compile("^127"))
    bench.serve("wikipedia", wiki_rows("search", []))
    bench.search("wikipedia")
    assert "set contact" in bench.job.state.notices[0]
    bench.search("wikipedia", "seal", contact="me@example.org")
    assert bench.job.state.notices == []


def test_hackernews_gives_the_items_own_pages(bench):
    story = {"objectID": "1", "title": "Otters <3", "url": TARGET, "story_text": None}
    comment = {"objectID": "2", "story_title": "Seals", "comment_text": "It&#x27;s<p>an <i>otter</i>"}
    bench.serve("hackernews", {"hits": [story], "nbPages": 2}, {"hits": [comment], "nbPages": 2})
    assert bench.search("hackernews") == [Hit(ITEM + "1", "Otters <3"), Hit(ITEM + "2", "Seals", "It's an otter")]
    assert bench.sent("page") == ["0", "1"]


def comment(number, *targets):
    links = (f'<a href="{target.replace("/", "&#x2F;")}">link {i}</a>' for i, target in enumerate(targets))
    return {"objectID": str(number), "comment_text": " ".join(links), "story_url": TARGET}


def test_hackernews_backlinks_are_checked(bench):
    stories = [{"objectID": "1", "title": "Otters", "url": TARGET + "/"}, {"objectID": "2", "url": OTHER}]
    bench.serve(
        "hackernews",
        {"hits": stories, "nbPages": 1},
        {"hits": [*stories, comment(3, OTHER, TARGET), comment(4, OTHER)], "nbPages": 1},
    )
    assert bench.backlinks("hackernews") == [
        Backlink(ITEM + "1", TARGET, "Otters", excerpt=f'<a href="{TARGET}/">Otters</a><p>'),
        Backlink(ITEM + "3", TARGET, "link 1", excerpt=comment(3, OTHER, TARGET)["comment_text"]),
    ]


def test_hackernews_finds_links_to_both_in_one_search(bench):
    bench.serve("hackernews", {"hits": [comment(1, TARGET), comment(2, OTHER, TARGET)], "nbPages": 1})
    assert [link[:3] for link in bench.backlinks("hackernews", TARGET, OTHER, tolinks=1)] == [
        (ITEM + "2", TARGET, "link 1"),
        (ITEM + "2", OTHER, "link 0"),
    ]
    assert bench.sent("query") == ['"example.org/otters" "example.net/seals"']


def cdx(moments, page_size):
    """An index of captures at these times."""

    def reply(asked):
        stamps = [stamp for moment in moments if (stamp := f"{moment:%Y%m%d%H%M%S}") > asked.get("resumeKey", "")]
        if "collapse" in asked:
            stamps = sorted({stamp[:6]: stamp for stamp in reversed(stamps)}.values())
        page = stamps[-1:] if asked["limit"] == "-1" else stamps[:page_size]
        rows = [["urlkey", "timestamp", "original", "statuscode"], *(["k", s, TARGET, "200"] for s in page)]
        return rows + ([[], [page[-1]]] if page[-1] != stamps[-1] else [])

    return reply


def test_wayback_gives_a_short_history_whole(bench, server):
    header = ["timestamp", "original", "statuscode"]
    bench.serve("wayback", [header, ["20010203040506", TARGET, "404"], ["20010203040507", TARGET, "-"]])
    assert bench.snapshots("wayback") == [
        Snapshot("2001-02-03 04:05:06", 404, f"{server.url}/wayback/web/20010203040506id_/{TARGET}"),
        Snapshot("2001-02-03 04:05:07", None, f"{server.url}/wayback/web/20010203040507id_/{TARGET}"),
    ]
    assert bench.job.state.searches == 1


@pytest.mark.parametrize("damaged", [["20010200040506", TARGET, "200"], ["200102030405", TARGET, "200"], ["2001"], 7])
def test_a_malformed_capture_does_not_hide_the_others(bench, damaged):
    bench.serve("wayback", [["timestamp", "original", "statuscode"], damaged, ["20010203040506", TARGET, "200"]])
    assert [snapshot.captured_at for snapshot in bench.snapshots("wayback")] == ["2001-02-03 04:05:06"]
    assert bench.job.partial_reasons == []
    assert bench.job.state.notices == [f"wayback: 1 malformed record of {TARGET} left out"]


def test_wayback_spreads_a_long_history_and_ends_with_the_latest(bench):
    days = [datetime(2000, 1, 1) + timedelta(days) for days in range(7320)]
    bench.serve("wayback", cdx(days, page_size=100))
    times = [snapshot.captured_at for snapshot in bench.snapshots("wayback", tolinks=5)]
    assert [time[:7] for time in times] == ["2000-01", "2005-01", "2010-01", "2015-01", "2020-01"]
    assert (times[-1], bench.job.state.searches, bench.job.state.failures) == (str(days[-1]), 5, [])


def test_wayback_goes_on_after_an_excluded_site(bench):
    excluded = {"X-Archive-Wayback-Runtime-Error": "AdministrativeAccessControlException: Blocked"}
    bench.serve("wayback", Reply("", 403, excluded), cdx([datetime(2001, 1, 1)], 10))
    job = bench.begin("wayback")
    assert [len(found) for _, _, found in bench.outside.snapshots(job, [OTHER, TARGET])] == [0, 1]
    assert job.state.failures == [f"wayback: {OTHER} is excluded from the archive"]


def test_marginalia_pages_until_it_has_enough(bench, server):
    bench.serve("marginalia", marginalia_page("a", "b", pages=9), marginalia_page("b", "c", "d", pages=9))
    assert [hit.url[-1] for hit in bench.search("marginalia", tolinks=3)] == ["a", "b", "c"]
    assert (bench.sent("page"), bench.sent("dc")) == (["1", "2"], ["3", "3"])
    assert server.log[0].headers["API-Key"] == "public"


def test_marginalia_does_not_say_which_url_a_page_links_to(bench, server):
    bench.serve("marginalia", marginalia_page("a"))
    links = bench.backlinks("marginalia", "https://example.net/", TARGET, marginalia_key=KEY)
    assert links == [Backlink("https://example.org/a", None)] * 2
    assert bench.sent("query") == [f"links:example.net {TARGET}"]
    assert server.log[0].headers["API-Key"] == KEY


def searx_page(names, down=()):
    rows = [{"url": f"https://example.org/{name}", "content": "1 < 2", "engines": ["one"]} for name in names]
    return {"results": rows, "unresponsive_engines": [[engine, "timeout"] for engine in down]}


def test_searxng_stops_when_a_page_adds_nothing(bench):
    bench.serve("searxng", searx_page("ab", ["two"]), searx_page("bc", ["two"]))
    assert [(hit.url[-1], hit.snippet) for hit in bench.search("searxng")] == [(n, "1 < 2") for n in "abc"]
    assert (bench.sent("pageno"), bench.job.state.failures) == (["1", "2", "3"], [])
    assert bench.job.state.notices == ["searxng: no reply from some of its engines: two"]


@pytest.mark.parametrize("before", ["", "ab"])
def test_searxng_tells_an_outage_from_the_end(bench, before):
    bench.serve("searxng", *[searx_page(before)] * bool(before), searx_page("", ["one"]))
    assert len(bench.search("searxng")) == len(before)
    assert bench.job.state.failures == ["searxng: no reply from its engines: one"]


def test_searxng_says_how_to_turn_json_on(bench):
    bench.serve("searxng", Reply("Forbidden", 403))
    bench.search("searxng")
    assert "search.formats" in bench.job.state.failures[0]


def brave_page(names, more=False):
    rows = [{"url": f"https://found.example/{name}", "title": "Q&amp;A"} for name in names]
    return {"query": {"more_results_available": more}, "web": {"results": rows}}


def test_brave_results_last_for_the_statement_and_stay_off_the_disk(bench, server):
    bench.serve("brave", brave_page("ab", more=True), brave_page("bc"))
    hits = bench.search("brave")
    assert hits == [Hit(f"https://found.example/{name}", "Q&A") for name in "abc"]
    assert bench.outside.search(bench.job, ["otter"]) == [("otter", "brave", hits)]
    assert bench.sent("offset") == ["0", "1"]
    assert server.log[0].headers["X-Subscription-Token"] == KEY
    assert b"found.example" not in bench.on_disk()


def test_brave_has_ten_pages(bench):
    bench.serve("brave", lambda asked: brave_page(asked["offset"], more=True))
    assert (len(bench.search("brave")), bench.job.state.failures) == (10, [])


@pytest.mark.parametrize(("monthly_limit", "requests"), [(2000, 1), (0, 2)])
def test_brave_is_not_asked_beyond_its_quota(bench, monthly_limit, requests):
    quota = {"Limit": f"1, {monthly_limit}", "Remaining": "1, 0", "Reset": "1, 86400"}
    headers = {f"X-RateLimit-{name}": value for name, value in quota.items()}
    bench.serve("brave", as_json(brave_page("a", more=True), 200, headers), brave_page("b"))
    assert len(bench.search("brave")) == bench.job.state.searches == requests
    assert bool(bench.job.state.failures) == (requests == 1)


def test_stackexchange_pages_and_backs_off(bench, server):
    answer = {"item_type": "answer", "question_id": 5, "answer_id": 6}
    bench.serve(
        "stackexchange",
        {"items": [answer], "has_more": True, "backoff": 0.2},
        {"items": [{"item_type": "question", "question_id": 7}], "has_more": False},
    )
    assert bench.backlinks("stackexchange", stackexchange_site="superuser.com", stackexchange_key=KEY) == [
        Backlink("https://superuser.com/a/6"),
        Backlink("https://superuser.com/questions/7"),
    ]
    assert (bench.sent("page"), bench.sent("key")) == (["1", "2"], [KEY, KEY])
    assert server.log[1].time - server.log[0].time >= 0.2


def test_stackexchange_explains_its_400(bench):
    bench.serve("stackexchange", as_json({"error_id": 502, "error_name": "throttle_violation"}, 400))
    bench.backlinks("stackexchange")
    assert "throttling" in bench.job.state.failures[0]


def test_commoncrawl_asks_crawls_from_first_to_latest(bench):
    def captured(year):
        record = {"timestamp": f"{year}0101000000", "status": "200", "filename": "a.gz", "offset": 5, "length": 9}
        return Reply(json.dumps(record) + "\n")

    bench.serve("commoncrawl", [{"id": f"CC-{year}"} for year in range(2020, 2009, -1)])
    for year in range(2010, 2021):
        bench.serve(f"/commoncrawl/CC-{year}-index", captured(year))
    bench.serve("/commoncrawl/CC-2014-index", as_json({"message": "No Captures found"}, 404))
    job = bench.begin("commoncrawl")
    (_, _, found), _ = bench.outside.snapshots(job, [TARGET, OTHER])
    assert [snapshot.captured_at[:4] for snapshot in found] == ["2010", "2012", "2016", "2018", "2020"]
    assert found[0].snapshot_url == "https://data.commoncrawl.org/a.gz?offset=5&length=9"
    assert (job.state.searches, job.state.failures) == (1 + 6 + 6, [])


def test_commoncrawl_overloaded_is_not_empty(bench):
    bench.serve("commoncrawl", [{"id": "CC-1"}])
    bench.serve("/commoncrawl/CC-1-index", Reply("Busy", 503))
    bench.snapshots("commoncrawl")
    assert bench.job.state.failures == ["commoncrawl: HTTP 503 Service Unavailable"]
