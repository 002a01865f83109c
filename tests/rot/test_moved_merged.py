"""Pages that were rewritten or merged into others, the guesses, and a site that changed on the day of its crawl."""

import json
import random

import pytest

from squeal.mining.relinks import Link, Referrer, count_votes

A = "http://a.test"
TEAS = ("green", "black", "white", "yellow", "oolong")


def prose(subject, words=80):
    return " ".join(random.Random(subject).choices([f"word{n}" for n in range(5000)], k=words))


def page(title, body):
    return f"<title>{title}</title><main><h1>{title}</h1>{body}</main>"


def tea(name, more=""):
    return page(f"{name} tea", f"<p>{prose(name)}</p><h2 id='brewing'>Brewing</h2><p>{prose(name * 2)}</p>{more}")


def home(**addresses):
    links = {name: addresses.get(name, f"/teas/{name}") for name in TEAS}
    return page("Home", "".join(f"<p><a href='{url}'>{name} tea</a>" for name, url in links.items() if url))


@pytest.fixture
def crawled(server, web):
    """A site that was crawled a moment ago, so every page is fresh. Its page on white tea has gone since."""
    server.pages.update({f"{A}/": home(), **{f"{A}/teas/{name}": tea(name) for name in TEAS}})
    web.crawl(f"{A}/")
    del server.pages[f"{A}/teas/white"]
    return web


@pytest.fixture
def merged(crawled, server):
    section = f"<h2 id='pale'>White tea</h2><p>{prose('white')}</p><h3 id='how'>How</h3><p>{prose('whitewhite')}</p>"
    server.pages.update({f"{A}/": home(white="/teas/green"), f"{A}/teas/green": tea("green", section)})
    return crawled


@pytest.fixture
def split(crawled, server):
    """Each half of the page has become a page, and neither is the old one."""
    server.pages[f"{A}/"] = home(white=None) + "<a href='/new/leaf'>Leaf</a> <a href='/new/water'>Water</a>"
    server.pages[f"{A}/new/leaf"] = page("Leaf", prose("white"))
    server.pages[f"{A}/new/water"] = page("Water", prose("whitewhite"))
    return crawled


def test_a_site_that_was_stored_earlier_today_is_looked_at_again(crawled, server):
    server.pages.clear()
    server.pages[f"{A}/"] = home(**{name: f"/p/{n}" for n, name in enumerate(TEAS)})
    server.pages.update({f"{A}/p/{n}": tea(name) for n, name in enumerate(TEAS)})
    for n, name in enumerate(TEAS):
        assert [move.url for move in crawled.moved(f"{A}/teas/{name}")] == [f"{A}/p/{n}"]


def test_what_was_seen_after_the_page_died_is_not_fetched_again(crawled, server):
    crawled.moved(f"{A}/teas/white")
    server.log.clear()
    crawled.moved(f"{A}/teas/white")
    assert server.requested == [f"{A}/teas/white"]


def test_a_merged_page_is_found_with_its_section(merged):
    (move,) = merged.moved(f"{A}/teas/white")
    assert (move.url, move.fragment) == (f"{A}/teas/green", "pale")
    assert f'the link "white tea" on {A}/ now leads there' in move.reason


def test_the_text_alone_shows_a_merger(merged, server):
    server.pages[f"{A}/"] = home(white=None)
    assert [move.address for move in merged.moved(f"{A}/teas/white")] == [f"{A}/teas/green#pale"]


@pytest.mark.parametrize(("linked", "fragment"), [("how", "how"), ("nowhere", "pale")])
def test_the_fragment_that_the_citers_use_wins_if_it_exists(linked, fragment, merged, server):
    server.pages[f"{A}/"] = home(white=f"/teas/green#{linked}")
    assert [move.fragment for move in merged.moved(f"{A}/teas/white")] == [fragment]


def test_the_relations_and_the_command_give_the_section(merged, cli):
    old = f"{A}/teas/white"
    _, out, _ = cli("moved", old, "--format", "json")
    assert [row["url"] for row in json.loads(out)] == [f"{A}/teas/green#pale"]
    rows = merged.execute("SELECT rank, url, fragment, sure FROM successor WHERE old_url = ?", [old]).fetchall()
    assert rows == [(1, f"{A}/teas/green", "pale", 1)]
    assert merged.execute("SELECT url FROM moved WHERE old_url = ?", [old]).fetchall() == [(f"{A}/teas/green",)]


@pytest.mark.parametrize(("written", "repaired"), [("", "#pale"), ("#how", "#how")])
def test_a_repair_has_one_fragment(written, repaired, merged, cli, tmp_path):
    merged.moved(f"{A}/teas/white")
    notes, marks, output = tmp_path / "notes.md", tmp_path / "marks.csv", tmp_path / "repaired.html"
    notes.write_text(f"[white tea]({A}/teas/white{written})\n")
    marks.write_text(f"url\n{A}/teas/white{written}\n")
    cli("check", str(notes), "--fix", "--write")
    cli("bookmarks", "check", str(marks), "--output", str(output))
    assert notes.read_text() == f"[white tea]({A}/teas/green{repaired})\n"
    assert f'"{A}/teas/green{repaired}"' in output.read_text()


def test_a_rewritten_page_is_found_by_its_citers_and_has_no_fragment(crawled, server):
    words = f"{prose('white')} {prose('whitewhite', 60)} {prose('new', 40)}".split()
    random.Random(0).shuffle(words)
    server.pages[f"{A}/teas/silver-needle"] = page("Silver needle", f"<h2 id='about'>About</h2>{' '.join(words)}")
    server.pages[f"{A}/"] = home(white="/teas/silver-needle")
    assert [move.address for move in crawled.moved(f"{A}/teas/white")] == [f"{A}/teas/silver-needle"]


def test_a_new_page_with_the_old_names_and_citers_is_the_answer_whatever_its_text(crawled, server):
    server.pages.update({f"{A}/": home(white="/new/white"), f"{A}/new/white": page("white tea", prose("all new"))})
    assert [move.url for move in crawled.moved(f"{A}/teas/white")] == [f"{A}/new/white"]


def test_links_to_the_top_of_a_moved_page_give_no_fragment(crawled, server):
    server.pages[f"{A}/"] = home(white="/new/white#top")
    server.pages[f"{A}/new/white"] = tea("white").replace("<main>", "<main id='top'>")
    assert [move.address for move in crawled.moved(f"{A}/teas/white")] == [f"{A}/new/white"]


def test_a_page_whose_text_went_one_way_and_its_name_another_has_only_guesses(crawled, server):
    opening, rest = prose("white").split()[:25], prose("white").split()[25:]
    server.pages[f"{A}/"] = home(white=None) + "<a href='/new/about-white'>About</a> <a href='/new/water'>Water</a>"
    server.pages[f"{A}/new/about-white"] = page("About white tea", " ".join(opening) + prose("new"))
    server.pages[f"{A}/new/water"] = page("Water", " ".join(rest) + " " + prose("whitewhite"))
    (found,) = crawled.trace_moves([f"{A}/teas/white"])
    assert (found.moves, [one.url for one in found.guesses]) == ([], [f"{A}/new/water", f"{A}/new/about-white"])


def test_a_link_that_was_turned_to_an_unrelated_page_is_only_a_guess(crawled, server):
    server.pages.update({f"{A}/": home(white="/shop"), f"{A}/shop": page("Shop", prose("shop"))})
    (found,) = crawled.trace_moves([f"{A}/teas/white"])
    assert (found.moves, [guess.url for guess in found.guesses]) == ([], [f"{A}/shop"])


def test_a_near_twin_that_has_gained_nothing_is_only_a_guess(server, web):
    server.pages.update({f"{A}/": home(), **{f"{A}/teas/{name}": tea(name) for name in TEAS}})
    server.pages[f"{A}/teas/yellow"] = tea("white", f"<p>{prose('yellow', 50)}")
    web.crawl(f"{A}/")
    del server.pages[f"{A}/teas/white"]
    (found,) = web.trace_moves([f"{A}/teas/white"])
    assert (found.moves, [guess.url for guess in found.guesses]) == ([], [f"{A}/teas/yellow"])


def test_guesses_stay_apart_from_answers(split, cli):
    old, halves = f"{A}/teas/white", {f"{A}/new/leaf", f"{A}/new/water"}
    (found,) = split.trace_moves([old])
    assert (found.moves, {guess.url for guess in found.guesses}) == ([], halves)
    assert split.execute("SELECT * FROM moved WHERE old_url = ?", [old]).fetchall() == []
    rows = split.execute("SELECT url, sure FROM successor WHERE old_url = ?", [old]).fetchall()
    assert set(rows) == {(url, 0) for url in halves}
    _, out, err = cli("moved", old, "--format", "json")
    assert (json.loads(out), all(url in err for url in halves)) == ([], True)
    _, out, _ = cli("moved", old, "--guesses", "--format", "json")
    assert {(row["url"], row["sure"]) for row in json.loads(out)} == set(rows)


def test_a_guess_that_has_died_is_not_offered(split, server, connect):
    split.trace_moves([f"{A}/teas/white"])
    del server.pages[f"{A}/new/leaf"]
    (found,) = connect(max_age=0).trace_moves([f"{A}/teas/white"])
    assert [move.url for move in found.moves + found.guesses] == [f"{A}/new/water"]


def test_a_link_whose_text_led_to_several_pages_has_no_vote():
    citers = [
        Referrer("one", [Link("two", "Next")], [Link("three", "Next")], {}),
        Referrer("three", [Link("two", "Back"), Link("four", "Next")], [Link("four", "Next")], {}),
    ]
    assert count_votes("two", citers[:1]).by_anchor == {"three": 0.5}
    assert count_votes("two", citers)[:2] == ({}, {})


def test_a_link_that_changed_its_text_too_is_known_by_its_place():
    before = [Link(url, url) for url in ("one", "two", "three")]
    after = [Link(url, url) for url in ("first", "second", "three")]
    assert count_votes("two", [Referrer("index", before, after, {"one": "first"})])[:2] == ({}, {"second": 0.5})
