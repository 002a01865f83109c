import json
import random
from copy import deepcopy

import pytest

import squeal
from squeal.results import Move, MoveFinding
from tests.server import Reply, redirect

A = "http://a.test"


def article(title, links=()):
    words = random.Random(title).choices([f"word{n}" for n in range(5000)], k=60)
    anchors = "".join(f'<li><a href="{path}">{text}</a>' for path, text in links)
    return f"<title>{title}</title><p>{' '.join(words)}</p><ul>{anchors}</ul>"


def site(folder, names=("green", "black", "white")):
    return {
        f"{A}/": article("Home", [("/news", "News"), (f"/{folder}/", "Teas")]),
        f"{A}/news": article("News", [(f"/{folder}/green", "our favourite"), (f"/{folder}/black", "a strong one")]),
        f"{A}/{folder}/": article("Teas", [(name, f"{name} tea") for name in names]),
        **{f"{A}/{folder}/{name}": article(f"{name} tea") for name in names},
    }


@pytest.fixture
def reorganised(server, connect):
    """The site was crawled, and then /old/ became /new/ and lost its page on white tea."""
    server.pages.update(site("old"))
    web = connect(max_age=0)
    web.crawl(f"{A}/")
    server.pages.clear()
    server.pages.update(site("new", ("green", "black", "red")))
    server.log.clear()
    return web


def moves(web, path, **options):
    fixed = "".join(f" AND {name} = ?" for name in options)
    return [
        url for (url,) in web.execute(f"SELECT url FROM moved WHERE old_url = ?{fixed}", [A + path, *options.values()])
    ]


def test_a_directory_is_repaired_and_a_deleted_page_is_not_guessed_at(reorganised):
    rows = reorganised.execute(
        "SELECT old_url, method, rank, url, confidence >= 0.9 FROM moved WHERE old_url IN (?, ?, ?, ?) ORDER BY 1",
        [f"{A}/old/green", f"{A}/old/black", f"{A}/old/white", f"{A}/news"],
    )
    assert rows.fetchall() == [(f"{A}/old/{name}", "default", 1, f"{A}/new/{name}", 1) for name in ("black", "green")]


@pytest.mark.parametrize("method", ["climb", "referrers", "rewrite", "title", "text", "search"])
def test_each_technique_alone(method, reorganised):
    if method not in ("climb", "referrers"):
        reorganised.crawl(f"{A}/")
    assert moves(reorganised, "/old/green", method=method) == [f"{A}/new/green"]


@pytest.mark.parametrize("method", ["redirect", "title", "sitemap"])
def test_a_technique_does_not_borrow_from_others(method, reorganised):
    assert moves(reorganised, "/old/green", method=method) == []


def test_sitemap(reorganised, server):
    server.pages[f"{A}/sitemap.xml"] = f"<urlset><url><loc>{A}/new/black</loc></url></urlset>"
    assert moves(reorganised, "/old/black", method="sitemap") == [f"{A}/new/black"]


def test_the_reason_names_the_changed_link(reorganised):
    (reason,) = reorganised.execute("SELECT reason FROM moved WHERE old_url = ?", [f"{A}/old/green"]).fetchone()
    assert f'the link "our favourite" on {A}/news now leads there' in reason


def test_a_stored_match_that_has_died_is_not_offered(reorganised, server):
    reorganised.crawl(f"{A}/")
    del server.pages[f"{A}/new/green"]
    assert moves(reorganised, "/old/green") == []


def test_a_hint_stands_in_for_the_old_copy(server, web):
    server.pages.update(site("new"))
    assert moves(web, "/old/green.html", hint="green tea") == [f"{A}/new/green"]


@pytest.mark.parametrize(("target", "found"), [("/new/green", True), ("/", False), ("/login", False)])
def test_redirects(target, found, server, web):
    server.pages.update(site("new") | {f"{A}/x": redirect(target, 301), f"{A}/login": "who are you?"})
    assert moves(web, "/x") == [A + target] * found


@pytest.mark.parametrize(
    "settings",
    [{"max_fetches": 3, "max_age": 0, "allow_partial": True}, {"offline": True}, {"offline": True, "max_fetches": 0}],
)
def test_little_evidence_gives_no_answer(settings, reorganised, connect, server):
    reorganised.execute("SELECT * FROM health WHERE url = ?", [f"{A}/old/green"]).fetchall()
    server.log.clear()
    assert moves(connect(**settings), "/old/green") == []
    assert len(server.requested) <= 3


ASKERS = {
    "moved": lambda web: web.moved(f"{A}/old/green"),
    "trace_moves": lambda web: web.trace_moves([f"{A}/old/green"]),
    "relation": lambda web: moves(web, "/old/green"),
}
# With no fetches the old URL is not looked at. With three, it is found dead and the search is cut short.
BUDGETS = [(0, "the budget of 0 fetches is spent"), (3, "search for moved pages stopped at the budget")]


@pytest.mark.parametrize("ask", ASKERS)
@pytest.mark.parametrize(("budget", "reason"), BUDGETS)
def test_the_end_of_the_budget_makes_the_answer_partial(ask, budget, reason, reorganised, connect):
    with pytest.raises(squeal.PartialAnswer, match=reason):
        ASKERS[ask](connect(max_fetches=budget, max_age=0))


@pytest.mark.parametrize(("budget", "reason"), BUDGETS)
def test_the_command_keeps_what_it_found_and_exits_with_3(budget, reason, reorganised, server, cli):
    server.pages[f"{A}/x"] = redirect("/new/green", 301)
    status, out, err = cli("moved", f"{A}/x", f"{A}/old/black", "--max-fetches", str(budget))
    assert (status, reason in err, f"{A}/new/green" in out) == (3, True, budget > 0)


def test_a_budget_gives_the_answer_or_a_partial_one_but_never_nothing(reorganised, connect, tmp_path):
    outcomes = set()
    for budget in range(14):
        copy = tmp_path / f"{budget}.db"
        reorganised.execute("VACUUM INTO ?", [str(copy)])
        try:
            with squeal.connect(copy, proxy=reorganised.settings.proxy, delay=0, max_age=0, max_fetches=budget) as web:
                outcomes.add(tuple(move.url for move in web.moved(f"{A}/old/green")))
        except squeal.PartialAnswer:
            outcomes.add("partial")
    assert outcomes == {"partial", (f"{A}/new/green",)}


def test_a_search_that_needs_no_more_fetches_is_complete(reorganised, connect):
    assert connect(max_fetches=1).moved(f"{A}/old/white", method="title") == []


def test_a_check_of_bookmarks_only_notes_that_the_search_was_cut_short(reorganised, cli, tmp_path):
    marks = tmp_path / "marks.csv"
    marks.write_text(f"url\n{A}/old/green\n")
    status, out, err = cli("bookmarks", "check", str(marks), "--max-fetches", "3")
    assert (status, "gone" in out, "stopped at the budget" in err) == (1, True, True)


def test_an_unknown_method(web):
    with pytest.raises(squeal.ProgrammingError, match="no such method"):
        moves(web, "/x", method="guess")


def test_a_page_that_stood_beside_it_is_another_page(server, connect):
    for country, towns in {"china": "Anxi Wuyi Puer Qimen Fuding", "japan": "Uji Yame Sayama Chiran Honyama"}.items():
        server.pages[f"{A}/{country}/tea"] = article("Tea") + towns
        connect().execute("SELECT title FROM page WHERE url = ?", [f"{A}/{country}/tea"]).fetchall()
    del server.pages[f"{A}/japan/tea"]
    assert connect(max_age=0).moved(f"{A}/japan/tea") == []


def test_of_two_equal_candidates_neither_is_chosen(reorganised, server):
    server.pages.update({f"{A}/{copy}/white": article("white tea") for copy in ("one", "two")})
    reorganised.execute("SELECT title FROM page WHERE url IN (?, ?)", [f"{A}/one/white", f"{A}/two/white"]).fetchall()
    assert moves(reorganised, "/old/white", method="text") == []


def test_a_soft_404_is_traced_from_its_last_real_version(reorganised, server):
    server.pages[f"{A}/old/black"] = "<title>Page not found</title>Sorry."
    (move,) = reorganised.moved(f"{A}/old/black")
    assert (move.url, move.method) == (f"{A}/new/black", "referrers")


@pytest.fixture
def archive(server, monkeypatch):
    """An archive that has one copy of whatever it is asked for: the page on green tea."""
    rows = [["timestamp", "original", "statuscode"], ["20010203040506", f"{A}/p17", "200"]]
    copy = f"http://archive.test/web/20010203040506id_/{A}/p17"
    server.pages["http://archive.test/cdx/search/cdx"] = Reply(json.dumps(rows))
    server.pages[copy] = article("green tea")
    monkeypatch.setenv("SQUEAL_HELPERS", "local,wayback")
    monkeypatch.setenv("SQUEAL_WAYBACK_URL", "http://archive.test")
    return copy


def test_the_old_text_can_come_from_an_archive(archive, server, cli):
    server.pages.update(site("new"))
    status, out, _ = cli("moved", f"{A}/p17", "--format", "json")
    assert (status, [row["url"] for row in json.loads(out)]) == (0, [f"{A}/new/green"])


def test_when_unsure_the_command_says_why_and_shows_the_archived_copy(archive, server, cli):
    server.pages.update(site("new", ["red"]))
    status, out, err = cli("moved", f"{A}/p17")
    assert (status, out.split()) == (0, ["old_url,url,confidence,reason"])
    assert "no stored page links to it" in err
    assert archive in err


def test_a_failing_archive_is_only_a_note(archive, server, cli):
    server.pages["http://archive.test/cdx/search/cdx"] = Reply(status=403)
    status, _, err = cli("moved", f"{A}/p17")
    assert status == 0
    assert "wayback" in err


LATER_CAPTURE = {"timestamp": "20240101000000", "status": "200", "filename": "a.warc.gz", "offset": 5, "length": 9}


@pytest.mark.parametrize("index", [Reply(json.dumps(LATER_CAPTURE)), Reply(status=503)], ids=["later", "failing"])
@pytest.mark.parametrize("teas", [["green"], ["red"]], ids=["found", "lost"])
def test_common_crawl_changes_nothing(index, teas, archive, server, cli):
    """Its later capture must not displace the readable one, nor its requests use up the searches."""
    server.pages.update(site("new", teas))
    server.pages |= {"http://cc.test/collinfo.json": '[{"id": "CC"}]', "http://cc.test/CC-index": index}
    outcomes = []
    for helpers in ("wayback", "commoncrawl,wayback"):
        server.log.clear()
        flags = ["--db", f"{helpers}.db", "--helpers", helpers, "--commoncrawl-url", "http://cc.test"]
        status, out, err = cli("moved", f"{A}/p17", *flags)
        outcomes.append((status, out, archive in err, sorted(server.requested)))
    assert outcomes[0] == outcomes[1]
    assert (f"{A}/new/green" in out, archive in err) == (teas == ["green"], teas == ["red"])


def test_a_written_private_address_is_fetched(server, connect):
    server.pages.update({"/x": redirect("/y", 301), "/y": article("Tea")})
    assert [move.url for move in connect(proxy=None).moved(f"{server.url}/x")] == [f"{server.url}/y"]


def test_what_is_not_a_web_url_is_refused(web):
    with pytest.raises(squeal.DataError, match="not an HTTP"):
        web.moved("mailto:someone@a.test")


def test_the_answer_does_not_depend_on_how_long_ago_the_site_changed(reorganised):
    reorganised.crawl(f"{A}/")
    an_hour = 3_600_000_000
    reorganised._store.rows(
        "UPDATE squeal_visit SET began_at = began_at - ?1, checked_at = checked_at - ?1", (an_hour,)
    )
    assert moves(reorganised, "/old/green", method="title") == [f"{A}/new/green"]


def test_the_default_method_has_a_name(server, web):
    server.pages |= {"http://a.test/old": redirect("http://a.test/new", 301), "http://a.test/new": "<title>New</title>"}
    for condition in ("", "AND method = 'default'"):
        rows = web.execute(f"SELECT method, url FROM moved WHERE old_url = 'a.test/old' {condition}").fetchall()
        assert rows == [("default", "http://a.test/new")]


def test_the_results_still_unpack_as_they_did_and_keep_their_further_fields():
    move = Move(f"{A}/old", f"{A}/new", 0.9, "why", "text", fragment="part")
    finding = MoveFinding(f"{A}/old", [], guesses=[move])
    assert (len(move), len(finding)) == (5, 4)
    assert (Move(*move).fragment, MoveFinding(*finding).guesses) == (None, [])
    (guess,) = deepcopy(finding._replace(why_none="unclear")).guesses
    assert guess._replace(url=f"{A}/newer").address == f"{A}/newer#part"
