"""What holds for every helper: the cache, the budget, failures, keys and private addresses."""

import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from squeal.errors import Cancelled, ProgrammingError
from squeal.helpers import privacy
from squeal.helpers.helper import Backlink, Helper, Hit, Rate
from squeal.helpers.outside import OutsideHelpers
from squeal.pages.pages import Pages
from squeal.settings import Settings, parse_settings
from tests.helpers.harness import KEY, OTHER, PATHS, TARGET, as_json, marginalia_page
from tests.net.harness import closed_port
from tests.server import Reply, Server, redirect

A, B = Hit("https://example.org/a"), Hit("https://example.org/b")


def endless(asked):
    number = asked.get("page") or asked["pageno"]
    return marginalia_page(number, pages=999)


def test_an_answer_is_reused_until_it_is_old(bench):
    bench.serve("marginalia", marginalia_page("a"), marginalia_page("b"))
    assert bench.search("marginalia") == bench.search("marginalia") == [A]
    assert bench.job.state.searches == 0
    assert bench.search("marginalia", max_age=0) == [B]
    bench.store.rows("UPDATE squeal_answer SET asked_at = asked_at - 25 * 3600 * 1000000")
    assert bench.search("marginalia", offline=True) == [B]
    assert len(bench.server.log) == 2
    bench.search("marginalia")
    assert len(bench.server.log) == 3


def test_an_answer_serves_a_smaller_limit_and_a_larger_one_only_if_it_was_all(bench):
    bench.serve("marginalia", marginalia_page("a", "b", "c"))
    outcomes = [(len(bench.search("marginalia", tolinks=n)), bench.job.state.searches) for n in (2, 1, 4, 9)]
    assert outcomes == [(2, 1), (1, 0), (3, 1), (3, 0)]


def test_the_limit_on_backlinks_counts_pages(bench):
    bench.serve("marginalia", marginalia_page("a", "b", "c"))
    sizes = [
        (len(bench.backlinks("marginalia", TARGET, OTHER, tolinks=n)), bench.job.state.searches) for n in (2, 4, 5)
    ]
    assert sizes == [(4, 1), (6, 1), (6, 0)]


def test_another_base_url_has_answers_of_its_own(bench, server):
    bench.serve("marginalia", marginalia_page("a"))
    bench.serve("/mirror/search", marginalia_page("b"))
    bench.search("marginalia")
    assert bench.search("marginalia", marginalia_url=f"{server.url}/mirror/") == [B]


def test_another_stack_exchange_site_has_answers_of_its_own(bench):
    bench.serve("stackexchange", {"items": [{"item_type": "question", "question_id": 7}], "has_more": False})
    bench.backlinks("stackexchange")
    links = bench.backlinks("stackexchange", stackexchange_site="superuser.com")
    assert links == [Backlink("https://superuser.com/questions/7")]


def test_as_of_reads_the_answer_of_that_time(bench):
    bench.serve("marginalia", marginalia_page("a"), marginalia_page("b"))
    bench.search("marginalia")
    between = datetime.now(UTC)
    time.sleep(0.002)
    bench.search("marginalia", max_age=0)
    assert bench.outside.stored(bench.job, "search") == [("otter", "marginalia", [B])]
    assert bench.search("marginalia", as_of=between) == [A]
    assert bench.outside.stored(bench.job, "search") == [("otter", "marginalia", [A])]
    assert bench.search("marginalia", as_of="2001-01-01") is None


def test_stored_answers_have_the_shapes_of_new_ones(bench):
    bench.serve("marginalia", marginalia_page("a"))
    bench.serve("wayback", [["timestamp", "original", "statuscode"], ["20010203040506", TARGET, "200"]])
    job = bench.begin("marginalia,wayback")
    links = bench.outside.backlinks(job, [(TARGET, OTHER), ("mailto:a@example.org",)])
    history = bench.outside.snapshots(job, [TARGET, "not a URL"])
    assert len(links) == len(history) == 1
    assert repr(bench.outside.stored(job, "backlinks")) == repr(links)
    assert repr(bench.outside.stored(job, "snapshots")) == repr(history)


@pytest.mark.parametrize(("names", "failures"), [(None, 0), (["marginalia"], 1)])
def test_offline_is_a_failure_only_for_a_helper_that_was_named(bench, names, failures):
    job = bench.begin("marginalia", offline=True)
    assert bench.outside.search(job, ["otter", "seal"], names) == []
    assert job.state.notices == ["marginalia was not asked: offline, and no answer is stored"]
    assert (len(job.state.failures), bench.server.log) == (failures, [])


def test_stored_only_takes_any_age_and_asks_nothing(bench):
    bench.serve("marginalia", marginalia_page("a"))
    bench.search("marginalia")
    job = bench.begin("marginalia", max_age=0)
    job = job.using(stored_only=True)
    assert bench.outside.search(job, ["otter", "seal"], ["marginalia"]) == [("otter", "marginalia", [A])]
    assert (job.state.searches, job.state.failures) == (0, [])


def test_a_dry_run_lists_what_is_not_stored(bench):
    bench.serve("marginalia", marginalia_page("a"))
    bench.search("marginalia")
    job = bench.begin("marginalia")
    job = job.using(dry_run=True)
    for _ in range(2):
        bench.outside.search(job, ["otter", "seal"])
    bench.outside.backlinks(job, [(TARGET, OTHER)])
    assert job.state.would_fetch == ["marginalia: seal", f"marginalia: links to {TARGET} and {OTHER}"]
    assert len(bench.server.log) == 1


def test_stored_answers_need_no_heavy_imports(bench, server):
    bench.serve("marginalia", marginalia_page("a"))
    bench.search("marginalia")
    script = f"""
import sys
from pathlib import Path
from squeal.helpers.outside import Job, OutsideHelpers, Pages, Store
from squeal.pages.policy import Policy
from squeal.settings import Settings
store = Store(Path({str(bench.store.path)!r}))
settings = Settings(helpers=("marginalia",), marginalia_url="{server.url}/marginalia")
assert OutsideHelpers(store, Pages(store, settings)).search(Job(Policy(settings)), ["otter"])[0][2]
assert not {{"asyncio", "aiohttp", "turbohtml", "squeal.helpers.services.marginalia"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_failed_helper_keeps_its_results_and_is_left_alone(bench):
    bench.serve("marginalia", marginalia_page("a", pages=2), Reply("", 401), marginalia_page("b"))
    bench.serve("searxng", {"results": []})
    job = bench.begin("marginalia,searxng")
    assert bench.outside.search(job, ["otter", "seal"]) == [
        ("otter", "marginalia", [A]),
        ("otter", "searxng", []),
        ("seal", "searxng", []),
    ]
    assert bench.outside.backlinks(job, [(TARGET,)]) == []
    assert job.state.failures == ["marginalia: HTTP 401 Unauthorized (check marginalia-key)"]
    assert bench.search("marginalia") == [B]


def test_a_helper_is_left_alone_after_three_bad_replies_in_a_row(bench):
    bad, good = Reply(status=502), marginalia_page("a")
    bench.serve("marginalia", bad, bad, good, bad, bad, bad, good)
    job = bench.begin("marginalia")
    assert [len(hits) for _, _, hits in bench.outside.search(job, list("abcdefg"))] == [0, 0, 1, 0, 0, 0]
    assert job.state.failures[-1] == "marginalia: it failed 3 questions in a row, so it was asked no more"


def test_a_helper_that_cannot_be_reached_is_tried_once(bench):
    job = bench.begin("marginalia", marginalia_url=f"http://127.0.0.1:{closed_port()}")
    bench.outside.search(job, ["otter", "seal"])
    assert (job.state.searches, job.state.failures) == (1, ["marginalia: connection refused"])


def test_a_reply_may_take_longer_than_a_page(bench):
    bench.pages = Pages(bench.store, Settings(timeout=0.5))
    bench.outside = OutsideHelpers(bench.store, bench.pages)
    bench.serve("wayback", Reply("[]", wait=0.6))
    assert (bench.snapshots("wayback", timeout=0.5), bench.job.state.failures) == ([], [])


def test_a_slow_helper_gets_its_share_of_the_budget(bench):
    bench.serve("marginalia", endless)
    bench.serve("searxng", lambda asked: time.sleep(0.03) or endless(asked))
    job = bench.begin("marginalia,searxng", max_searches=6)
    assert [len(hits) for _, _, hits in bench.outside.search(job, ["otter"])] == [3, 3]
    assert job.state.searches == len(bench.server.log) == 6
    assert all("raise max-searches" in failure for failure in job.state.failures)
    assert (len(job.state.failures), bench.outside.stored(job, "search")) == (2, [])


def test_an_unused_share_goes_to_the_others(bench):
    bench.serve("marginalia", endless)
    bench.serve("searxng", Reply('{"results": []}', wait=0.05))
    job = bench.begin("marginalia,searxng", max_searches=6)
    assert [len(hits) for _, _, hits in bench.outside.search(job, ["otter"])] == [5, 0]


def test_a_rerun_goes_on_where_the_budget_ended(bench):
    bench.serve("marginalia", marginalia_page("a"))
    for failures in (1, 0):
        job = bench.begin("marginalia", max_searches=2)
        bench.outside.search(job, ["a", "b", "c", "d"])
        assert len(job.state.failures) == failures
    assert bench.sent("query") == ["a", "b", "c", "d"]


def test_helpers_are_asked_at_the_same_time(bench):
    both = threading.Barrier(2, timeout=10)
    for name in ("marginalia", "searxng"):
        bench.serve(name, lambda _: (both.wait(), marginalia_page())[1])
    job = bench.begin("marginalia,searxng")
    assert (len(bench.outside.search(job, ["otter"])), job.state.failures) == (2, [])


def test_a_cancelled_statement_keeps_its_answers(bench):
    job = bench.begin("marginalia")

    def cancel(_):
        job.cancellation.set()
        return Reply(wait=5)

    bench.serve("marginalia", marginalia_page("a"), cancel)
    with pytest.raises(Cancelled):
        bench.outside.search(job, ["otter", "seal"])
    assert bench.outside.stored(job, "search") == [("otter", "marginalia", [A])]


@pytest.mark.parametrize(("first", "notices"), [(400, 0), (600, 1)])
def test_the_limit_does_not_empty_an_intersection(bench, server, first, notices):
    def links(asked):
        titles = range(first) if "otters" in asked["euquery"] else [300, 9999]
        return {"query": {"exturlusage": [{"title": str(t), "url": f"http://{asked['euquery']}"} for t in titles]}}

    bench.serve("wikipedia", links)
    found = bench.backlinks("wikipedia", TARGET, OTHER, tolinks=2)
    assert found == [Backlink(f"{server.url}/wiki/300", target) for target in (TARGET, OTHER)]
    assert len(bench.job.state.notices) == notices


def test_results_are_cleaned(bench):
    urls = ["javascript:alert(1)", "ftp://example.org/", "http://[", "HTTPS://Example.org:443/a#x", A.url]
    bench.serve("marginalia", {"pages": 1, "results": [{"url": u, "title": " a\n\0b\ud800"} for u in urls]})
    assert bench.search("marginalia") == bench.search("marginalia") == [Hit(A.url, "a b?")]


@pytest.mark.parametrize("row", [{"url": 7}, {"url": None}, {"url": A.url, "title": ["a"]}, "row"])
def test_a_value_of_the_wrong_type_is_a_failure(bench, row):
    bench.serve("marginalia", {"pages": 1, "results": [row]})
    assert bench.search("marginalia") == []
    assert "unexpected shape" in bench.job.state.failures[0]


def test_a_key_follows_a_redirect_only_within_its_host(bench, server):
    with Server({"/": as_json({"query": {}, "items": [], "has_more": False})}) as elsewhere:
        server.pages[PATHS["brave"]] = redirect("/moved")
        server.pages["/moved"] = redirect(elsewhere.url)
        server.pages[PATHS["stackexchange"]] = redirect(f"{elsewhere.url}/?a=1&key={quote(KEY, safe='')}")
        assert (bench.search("brave"), bench.job.state.searches) == ([], 3)
        assert bench.backlinks("stackexchange", stackexchange_key=KEY) == []
    assert server.log[1].headers["X-Subscription-Token"] == KEY
    assert elsewhere.requested == ["/", "/?a=1"]
    assert "s3cret" not in repr(elsewhere.log)


def test_a_redirect_loop_ends(bench, server):
    server.pages[PATHS["marginalia"]] = redirect(PATHS["marginalia"])
    bench.search("marginalia")
    assert bench.job.state.failures == ["marginalia: more than 5 redirects"]


def test_secrets_are_never_shown_or_stored(bench, server):
    echo = {"error_id": 400, "error_name": "bad", "error_message": f"{KEY}\n\x1b[2J" + "x" * 999}
    bench.serve("stackexchange", echo, {"items": [], "has_more": False})
    bench.backlinks("stackexchange", stackexchange_key=KEY)
    assert bench.job.state.failures == [f"stackexchange: {'bad: [key] [2J':x<300}"]
    bench.backlinks("stackexchange", stackexchange_key=KEY, marginalia_key=KEY)
    assert "s3cret" not in repr(bench.job)
    with_password = server.url.replace("//", "//me:s3cret@")
    bench.serve("wikipedia", {"query": {"search": [{"title": "A"}]}})
    assert bench.search("wikipedia", wikipedia_url=f"{with_password}/wikipedia")
    assert "Authorization" in server.log[-1].headers
    assert b"s3cret" not in bench.on_disk()


def test_private_addresses_go_only_to_a_helper_that_is_not_public(bench, server, monkeypatch):
    bench.serve("marginalia", marginalia_page("a"))
    bench.serve("wayback", [])
    secret = "http://wiki.internal/plans"

    def ask():
        job = bench.begin("marginalia,wayback", max_age=0)
        bench.outside.search(job, [f"see {secret}", "otter"])
        bench.outside.backlinks(job, [(TARGET, secret)])
        bench.outside.snapshots(job, [secret])
        return job

    assert (ask().state.notices, len(server.log)) == ([], 4)
    server.log.clear()
    is_public = privacy.is_public
    monkeypatch.setattr(privacy, "is_public", lambda url: url.startswith(server.url) or is_public(url))
    job = ask()
    assert (bench.sent("query"), len(job.state.notices), job.state.failures) == (["otter"], 2, [])


@pytest.mark.parametrize(
    ("helpers", "names", "settings", "message"),
    [
        ("local", ["wikipedia"], {}, "wikipedia is off: set helpers to local,wikipedia"),
        ("local", ["brave"], {"brave_key": None}, "local,brave, and set brave-key"),
        ("local", ["wikipeda"], {}, "did you mean wikipedia"),
        ("altavista", None, {}, "no such helper: altavista"),
        ("brave", None, {"brave_key": None}, "needs brave-key: set SQUEAL_BRAVE_KEY"),
        ("searxng", None, {"searxng_url": None}, "needs searxng-url"),
    ],
)
def test_a_helper_that_cannot_be_used_says_what_to_do(bench, helpers, names, settings, message):
    with pytest.raises(ProgrammingError, match=message):
        bench.outside.search(bench.begin(helpers, **settings), ["otter"], names)


@pytest.mark.parametrize("setting", [{"searxng_url": "ftp://a"}, {"searxng_url": "a/?q="}, {"brave_key": "a\nb"}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ProgrammingError, match="expected"):
        parse_settings(setting)


def test_who_is_able_and_who_could_be(bench):
    job = bench.begin(Settings().helpers)
    assert bench.outside.enabled(job, "backlinks") == ["wikipedia", "hackernews"]
    assert bench.outside.enabled(job, "snapshots", ["local", "wikipedia", "wayback"]) == ["wayback"]
    assert bench.outside.suggestion(job, "search") == (
        "marginalia could be asked too: set helpers to local,wikipedia,hackernews,wayback,marginalia"
    )
    assert bench.outside.suggestion(bench.begin("wayback,commoncrawl"), "snapshots") is None


def test_naming_a_helper_that_is_not_able_gives_a_notice(bench):
    job = bench.begin("local,wayback")
    assert bench.outside.search(job, ["otter"], ["local", "wayback"]) == []
    assert job.state.notices == ["wayback was not asked: it does not offer search"]


@pytest.fixture
def library(bench, server):
    class Library(Helper):
        name = "library"
        base_url = f"{server.url}/library"
        rate = Rate(1, 0.2)

        async def search(self, session, query):
            for book in await session.json("/books", {"q": query}):
                yield Hit(book["link"], book["title"])

    bench.outside = OutsideHelpers(bench.store, bench.pages, [Library])
    bench.serve("/library/books", [{"link": A.url, "title": "Otters"}])
    return Library


def test_a_plug_in_is_a_helper_like_ours(bench, library):
    assert bench.search("library") == bench.search("library") == [Hit(A.url, "Otters")]
    assert (len(bench.server.log), bench.outside.enabled(bench.job, "backlinks")) == (1, [])
    with pytest.raises(ProgrammingError, match="takes a helper's name"):
        OutsideHelpers(bench.store, bench.pages, [library, library])


def test_the_rate_holds_from_one_statement_to_the_next(bench, server, library, monkeypatch):
    monkeypatch.setattr("squeal.helpers.session.is_loopback", lambda host: False)
    bench.search("library", "otter")
    bench.search("library", "seal")
    assert server.log[1].time - server.log[0].time >= 0.2


def test_loopback_has_no_rate(bench, library):
    library.rate = Rate(1, 3600)
    assert len(bench.outside.search(bench.begin("library"), ["otter", "seal"])) == 2
