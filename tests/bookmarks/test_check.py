import json
from datetime import UTC, datetime

import pytest

import squeal
from squeal.store.database import Store
from tests.net.harness import closed_port
from tests.server import Reply, redirect

SITE = "http://a.test"


@pytest.fixture
def file(tmp_path):
    def write(*records):
        records = [{"url": one} if isinstance(one, str) else one for one in records]
        (tmp_path / "marks.json").write_text(json.dumps(records))
        return tmp_path / "marks.json"

    return write


def page(title):
    return f"<title>{title}</title><h1>{title}</h1><p>" + " ".join(f"{title.split()[0]}{n}" for n in range(80))


def urls_in(path):
    return [record["url"] for record in json.loads(path.read_bytes())]


@pytest.fixture
def rotten(server, file):
    server.pages |= {
        f"{SITE}/": page("Home"),
        f"{SITE}/alive": page("Alive"),
        f"{SITE}/new": page("Renamed"),
        f"{SITE}/old": redirect(f"{SITE}/new", 301),
        f"{SITE}/today": redirect(f"{SITE}/alive", 302),
        f"{SITE}/wall": Reply(status=403),
        "http://down.test/": Reply(status=500),
    }
    return file(
        {"url": f"{SITE}/alive", "folder": ["F"], "tags": ["x"]},
        *(f"{SITE}/{path}" for path in ("old#part", "today", "gone", "wall", "alive#other")),
        "http://down.test/",
        "javascript:void(0)",
        f"{SITE}/search?q=%s",
        {"url": f"{SITE}/alive", "folder": ["G"], "tags": ["y"], "note": "keep me"},
    )


def test_findings_and_the_repaired_copy(web, rotten, tmp_path):
    web.import_bookmarks(rotten)
    stored = web.execute("SELECT * FROM bookmark").fetchall()
    result = web.check_bookmarks(output=tmp_path / "out.json")
    assert [(found.url, found.verdict, found.new_url) for found in result.findings] == [
        (f"{SITE}/old#part", "moved", f"{SITE}/new#part"),
        (f"{SITE}/gone", "gone", None),
        (f"{SITE}/wall", "blocked", None),
        ("http://down.test/", "unknown", None),
        (f"{SITE}/alive", "duplicate", None),
    ]
    assert (result.checked, result.skipped, result.repaired, result.dropped) == (8, 2, 1, 0)
    assert urls_in(tmp_path / "out.json") == [url.replace("/old", "/new") for url in urls_in(rotten)]
    assert web.execute("SELECT * FROM bookmark").fetchall() == stored


def test_the_command_drops_only_the_dead_and_the_copies(cli, rotten, tmp_path):
    status, out, err = cli("bookmarks", "check", rotten, "-o", "out.json", "--drop-dead", "--drop-duplicates")
    assert (status, len(out.splitlines())) == (1, 6)
    assert "10 bookmarks: 1 moved, 1 gone, 1 blocked, 1 unknown, 1 duplicate, 2 skipped" in err
    expected = [url.replace("/old", "/new") for url in urls_in(rotten)[:-1] if url != f"{SITE}/gone"]
    assert urls_in(tmp_path / "out.json") == expected
    kept = json.loads((tmp_path / "out.json").read_bytes())[0]
    assert (kept["folder"], kept["tags"], kept["note"]) == (["F"], ["x", "y"], "keep me")


def test_of_duplicates_one_that_works_is_kept(web, server, file):
    server.pages |= {"http://www.a.test/x": page("X"), f"{SITE}/y": redirect("http://www.a.test/x", 301)}
    result = web.check_bookmarks(file(f"{SITE}/x", "http://www.a.test/x", f"{SITE}/y"), drop_duplicates=True)
    assert [bookmark.url for bookmark in result.bookmarks] == ["http://www.a.test/x"]


def test_a_page_that_moved_without_a_redirect_is_found(web, server, file):
    server.pages[f"{SITE}/kelp.html"] = page("Kelp survey of the north cove")
    web.import_bookmarks(file(f"{SITE}/kelp.html"))
    assert web.check_bookmarks().findings == []
    server.pages[f"{SITE}/reports/kelp.html"] = server.pages.pop(f"{SITE}/kelp.html")
    server.pages[f"{SITE}/"] = '<a href="/reports/kelp.html">Kelp survey of the north cove</a>'
    result = web.check_bookmarks(drop_dead=True)
    assert [found.verdict for found in result.findings] == ["gone"]
    assert [bookmark.url for bookmark in result.bookmarks] == [f"{SITE}/reports/kelp.html"]
    assert web.check_bookmarks(min_confidence=1).repaired == 0


def test_weeks_of_being_unreachable_are_not_death(connect, server, file, tmp_path):
    web, silent = connect(proxy=None), f"http://127.0.0.1:{closed_port()}/"
    web.execute("FETCH page(url = ?); FETCH page(url = ?)", [server.url, silent])
    store = Store(tmp_path / "web.db")
    store.rows("UPDATE squeal_visit SET began_at = began_at - 30 * 86400000000, checks = 9")
    store.close()
    assert web.execute("SELECT verdict FROM health WHERE url = ?", [silent]).fetchall() == [("gone",)]
    result = web.check_bookmarks(file(silent), drop_dead=True)
    assert ([found.verdict for found in result.findings], result.dropped) == (["unknown"], 0)


def test_an_intranet_name_that_does_not_resolve_is_not_dead(connect, file, tmp_path):
    marks = file("http://wiki.lan/", "http://example.org/")
    connect().check_bookmarks(marks)
    store = Store(tmp_path / "web.db")
    store.rows("UPDATE squeal_visit SET status = NULL, error = 'no such host'")
    store.close()
    assert [found.verdict for found in connect(offline=True).check_bookmarks(marks).findings] == ["unknown", "gone"]


def test_the_usual_budget_does_not_apply_but_a_chosen_one_does(connect, server, file):
    server.pages[f"{SITE}/"] = "<title>Fine</title>"
    marks = file(*(f"{SITE}/?{n}" for n in range(1100)))
    with pytest.raises(squeal.PartialAnswer):
        connect(max_fetches=5).check_bookmarks(marks)
    result = connect().check_bookmarks(marks)
    assert (result.checked, result.findings) == (1100, [])


def test_offline_it_finds_duplicates_and_calls_nothing_dead(connect, server, rotten):
    result = connect(offline=True).check_bookmarks(rotten, drop_dead=True)
    assert {found.verdict for found in result.findings} == {"unknown", "duplicate"}
    assert (result.dropped, server.log) == (0, [])


def test_helpers_hear_of_a_bookmark_only_when_allowed(connect, server, file):
    def told():
        return any("secret" in target for target in server.requested)

    web = connect(helpers="local,searxng", searxng_url=server.url)
    marks = file({"url": "http://example.org/a", "title": "secret plans"})
    web.check_bookmarks(marks)
    assert not told()
    web.check_bookmarks(marks, ask_helpers=True)
    assert told()


def test_bookmarked_private_hosts_are_checked(connect, server, file):
    server.pages["/"] = page("Intranet")
    web = connect(proxy=None)
    assert web.check_bookmarks(file(server.url)).findings == []
    web.import_bookmarks(file(server.url))
    assert web.check_bookmarks().findings == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "marks.json"], "only read"),
        (["-o", "out.doc"], "html, json, xbel"),
        (["-o", "no/out.html"], "folder does not exist"),
        (["--drop-dead"], "--output"),
        (["--min-confidence", "2"], "between 0 and 1"),
    ],
)
def test_bad_options_are_refused_before_any_request(cli, server, rotten, options, cause):
    status, _, err = cli("bookmarks", "check", rotten, *options)
    assert (status, cause in err, server.log) == (2, True, [])


def test_a_budget_holds_even_if_it_is_the_usual_one(connect, server, file, monkeypatch):
    monkeypatch.setattr("squeal.pages.policy.DEFAULT_MAX_FETCHES", 3)
    marks = file(*(f"{SITE}/?{n}" for n in range(6)))
    with pytest.raises(squeal.PartialAnswer, match="budget of 3 fetches"):
        connect(max_fetches=3).check_bookmarks(marks)
    assert connect().check_bookmarks(marks).checked == 6


def test_the_helpers_are_asked_within_the_usual_budget(connect, server, file):
    server.pages["http://find.test/search"] = Reply('{"results": []}')
    marks = file(*({"url": f"http://example.org/{n}", "title": f"lost {n}"} for n in range(25)))
    connect(helpers="searxng", searxng_url="http://find.test").check_bookmarks(marks, ask_helpers=True)
    assert sum("find.test/search" in target for target in server.requested) == 20


def test_the_repaired_bookmarks_have_pythons_types(web, file):
    record = {"url": "javascript:go()", "added_at": "2020-01-02T03:04:05Z", "folder": ["F"], "flags": ["private"]}
    (saved,) = web.check_bookmarks(file(record)).bookmarks
    assert (saved.href, saved.folder, saved.is_private, saved.is_unread) == ("javascript:go()", ("F",), True, False)
    assert saved.added_at == datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)


def test_a_redirect_to_the_home_page_of_another_site_is_offered_but_not_applied(server, web, file):
    server.pages |= {"http://kelp.test/": page("Kelp"), f"{SITE}/": page("Home")}
    server.pages[f"{SITE}/projects/kelp"] = redirect("http://kelp.test/", 301)
    server.pages["http://blog.a.test/post"] = redirect(f"{SITE}/", 301)
    saved = [f"{SITE}/projects/kelp", "http://blog.a.test/post"]
    done = web.check_bookmarks(file(*saved), drop_dead=True)
    assert [(one.verdict, one.new_url, one.confidence) for one in done.findings] == [
        ("moved", "http://kelp.test/", 0.5),
        ("moved", None, None),
    ]
    assert [one.url for one in done.bookmarks] == saved
