"""Pages that look like a dead page's successor and are not, and the real one among them."""

import pytest

from tests.rot.test_moved_merged import TEAS, A, home, page, prose, tea


def teas(folder="teas"):
    return {f"/{folder}/{name}": tea(name) for name in TEAS}


def publish(server, pages, anchors=None):
    """Serve the pages, and a home page that links to each by its path or by the text in `anchors`."""
    links = "".join(f"<p><a href='{path}'>{(anchors or {}).get(path, path)}</a>" for path in pages)
    server.pages.clear()
    server.pages.update({A + path: html for path, html in ({"/": page("Home", links)} | pages).items()})


def without(pages, *paths):
    return {path: html for path, html in pages.items() if path not in paths}


def outcome(web, path, *others):
    """The answers and the guesses, as paths."""
    found = web.trace_moves([A + one for one in (path, *others)])[0]
    return tuple([move.address.removeprefix(A) for move in moves] for moves in (found.moves, found.guesses))


def manual(system, title="Install"):
    return page(title, f"<p>{prose(title, 90)}<p>{prose(system + title, 60)}")


@pytest.mark.parametrize("others", [[], ["/typo"]])
def test_an_unrelated_url_in_the_batch_changes_nothing(others, server, web):
    pages = teas() | {f"/{system}/install": manual(system) for system in ("linux", "windows")}
    publish(server, pages | {"/linux/faq": manual("linux", "Faq")})
    web.crawl(f"{A}/")
    publish(server, without(pages, "/linux/install") | {"/windows/faq": manual("linux", "Faq")})
    assert outcome(web, "/linux/install", "/linux/faq", *others) == ([], ["/windows/install"])


def test_a_page_that_was_linked_beside_it_is_not_new_for_being_stored_later(server, web):
    pages = {f"/{system}/install": manual(system) for system in ("linux", "windows")}
    publish(server, pages)
    web.crawl([f"{A}/", f"{A}/linux/install"], depth=0)
    publish(server, without(pages, "/linux/install"))
    assert outcome(web, "/linux/install") == ([], ["/windows/install"])


def test_with_nothing_else_of_the_old_site_a_similar_page_is_not_taken_for_new(server, web):
    publish(server, {"/setup": manual("linux")})
    web.crawl(f"{A}/setup", depth=0)
    publish(server, {"/windows": page("Install on Windows", f"{prose('Install', 90)} {prose('windows', 160)}")})
    (found,) = web.trace_moves([f"{A}/setup"])
    (guess,) = found.guesses
    assert ("may have stood beside" in guess.reason, "gained" in guess.reason) == (True, False)


def test_the_next_page_from_a_template_is_another_page(server, web):
    def job(name):
        return {f"/jobs/{name}": page(f"Job: {name}", f"<p>{prose('terms', 120)}<p>{name} {prose(name, 40)}")}

    publish(server, teas() | job("plumber"))
    web.crawl(f"{A}/")
    publish(server, teas() | job("accountant"))
    (found,) = web.trace_moves([f"{A}/jobs/plumber"])
    assert (found.moves, "about something else" in found.guesses[0].reason) == ([], True)


def test_the_phrases_of_a_template_are_not_gained(server, web):
    def jobs(*names):
        return {f"/{name}": page("Job", f"<p>{prose('terms', 120)}<p>{prose(name, 60)}") for name in names}

    publish(server, teas() | jobs("baker", "plumber"))
    web.crawl(f"{A}/")
    publish(server, teas() | jobs("baker", "accountant"))
    (found,) = web.trace_moves([f"{A}/plumber"])
    assert (found.moves, "gained" in found.guesses[0].reason) == ([], False)


def test_a_changed_link_beats_a_copy(server, web):
    publish(server, teas())
    web.crawl(f"{A}/")
    publish(server, without(teas(), "/teas/white") | {"/new/tea": tea("white")}, {"/new/tea": "/teas/white"})
    server.pages[f"{A}/copy/white"] = tea("white")
    web.crawl(f"{A}/copy/white")
    assert outcome(web, "/teas/white") == (["/new/tea"], [])


def test_a_copy_that_was_stored_before_the_page_died_is_too_weak_for_a_repair(server, web):
    publish(server, teas())
    server.pages[f"{A}/copy/white"] = tea("white")
    web.crawl([f"{A}/", f"{A}/copy/white"])
    del server.pages[f"{A}/teas/white"]
    assert [(move.url, move.confidence) for move in web.moved(f"{A}/teas/white")] == [(f"{A}/copy/white", 0.75)]


@pytest.mark.parametrize("before", [teas("v1"), {}], ids=["side by side", "archived on the day"])
@pytest.mark.parametrize("renamed", [{}, {"/v2/pale": tea("white")}], ids=["deleted", "renamed"])
def test_another_version_is_no_successor(before, renamed, server, web):
    publish(server, teas("v2") | before)
    web.crawl(f"{A}/")
    publish(server, without(teas("v2"), "/v2/white") | renamed | teas("v1"))
    rules = [each.new_url for each in web.redirects(A).redirects if each.is_sure]
    assert rules == [A + path for path in renamed]


def test_links_that_were_turned_to_the_page_above_make_only_a_guess(server, web):
    def shop(target, listed):
        notes = {f"/note{n}": page(f"Note {n}", f"<p>{prose(n)} <a href={target}>copper kettle</a>") for n in range(4)}
        return teas() | notes | {"/shop/kettles/": page("Kettles", f"<p>{prose('kettles')} {listed}")}

    publish(server, shop("/shop/kettles/copper", "<a href=copper>Copper</a>"))
    server.pages[f"{A}/shop/kettles/copper"] = page("Copper", prose("copper"))
    web.crawl(f"{A}/")
    publish(server, shop("/shop/kettles/", ""))
    assert outcome(web, "/shop/kettles/copper") == ([], ["/shop/kettles/"])


def test_a_notice_in_a_pages_place_is_only_a_guess(server, web):
    publish(server, teas() | {"/": home()})
    web.crawl(f"{A}/")
    notice = page("white tea", "<p>We stopped selling this product last spring. See our other teas.")
    publish(server, without(teas(), "/teas/white") | {"/": home(white="/past/white"), "/past/white": notice})
    assert outcome(web, "/teas/white") == ([], ["/past/white"])


@pytest.mark.parametrize("spelling", ["/teas/white", "/teas/white/index.html", "/teas/white/?utm_source=x"])
def test_another_spelling_has_the_same_answer(spelling, server, web):
    publish(server, {"/teas/white/": tea("white")})
    web.crawl(f"{A}/")
    publish(server, {"/p/9": tea("white")})
    assert [(move.old_url, move.url) for move in web.moved(A + spelling)] == [(A + spelling, f"{A}/p/9")]


def test_without_an_old_copy_a_similar_title_is_a_guess(server, web):
    publish(server, teas() | {"/ops/output": page("Logging - The Manual", prose("logs"))}, {"/ops/output": "Logging"})
    (found,) = web.trace_moves([f"{A}/debugging-log"], hint="Logging")
    assert (found.moves, found.guesses[0].url) == ([], f"{A}/ops/output")
    assert f"a guess for {A}/debugging-log" in found.notices[1]


def test_an_answer_from_the_stored_copy_says_so(server, web, caplog):
    publish(server, teas())
    web.crawl(f"{A}/")
    publish(server, {})
    assert web.execute("SELECT * FROM moved WHERE old_url = ?", [f"{A}/teas/white"]).fetchall() == []
    assert "going by the stored copy" in caplog.text


def test_an_address_that_has_another_page_now_is_pointed_out(server, web):
    publish(server, {"/chapter2": tea("white")})
    web.crawl(f"{A}/")
    publish(server, {"/chapter2": tea("green")})
    assert 'its title was "white tea"' in web.trace_moves([f"{A}/chapter2"])[0].why_none


@pytest.mark.parametrize(("asked", "fragment"), [("brewing", "brewing"), ("nowhere", None)])
def test_the_fragment_that_was_asked_for_is_kept_if_it_is_there(asked, fragment, server, web):
    publish(server, teas())
    web.crawl(f"{A}/")
    publish(server, teas("new"))
    old_url = f"{A}/teas/white#{asked}"
    assert [move.fragment for move in web.moved(old_url) + web.trace_moves([old_url])[0].moves] == [fragment] * 2


@pytest.mark.parametrize(("title", "link"), [("api", ""), ("Welcome", "<a href=/new/api>more</a>")])
def test_an_address_that_never_was_a_page_is_no_example_for_another(title, link, server, web):
    """On a site that answers every URL, a rewrite finds a "page" for a link that never worked."""
    publish(server, teas() | {"/": home() + "<a href=/teas/api>api</a>"})
    web.crawl(f"{A}/")
    new_home = home(**{name: f"/new/{name}" for name in TEAS}) + link
    publish(server, teas("new") | {"/": new_home, "/new/api": page(title, "")})
    findings = web.trace_moves([f"{A}/teas/api", f"{A}/teas/white", f"{A}/typo"])
    assert [move.url for found in findings for move in found.moves] == [f"{A}/new/api", f"{A}/new/white"]
    assert "/teas/api" not in findings[1].moves[0].reason
