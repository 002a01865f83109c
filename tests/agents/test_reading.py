import pytest

from squeal import DataError
from squeal.language.listener import GatheringListener
from tests.server import Reply, redirect

MANUAL = """<title>Manual</title><nav><a href=/>Menu</a></nav><main><h1 id=top>Tides</h1>
<p>The manual of a library that predicts the tides, at any harbour and on any day.
<h2 id=functions>Functions</h2><dl>
<dt id=Gauge>class Gauge<dd><p>Measures the <code>level</code> of water.
  <dl><dt id=Gauge.drain>drain(level, slowly=True)<dd><p>Forgets every reading.</dl>
<dt id=ebb>ebb()<dt id=fall>fall()<dd><p>Says when the sea retreats.
<dt id="marée haute">flood()<dd><p>Says when the moon lifts the sea.</dl>
<h2 id=credits>Credits</h2><p>Written by the harbour office.</main>"""
WORDS = ("Menu", "predicts", "`level`", "Forgets", "retreats", "moon", "office")


@pytest.fixture(autouse=True)
def manual(server):
    server.pages |= {"http://a.test/": MANUAL, "http://old.test/": redirect("http://a.test/")}


def words_in(page):
    return [word for word in WORDS if word in page.markdown]


@pytest.mark.parametrize(
    ("fragment", "words"),
    [
        ("#functions", ["`level`", "Forgets", "retreats", "moon"]),
        ("#Gauge", ["`level`", "Forgets"]),
        ("#Gauge.drain", ["Forgets"]),
        ("#ebb", ["retreats"]),
        ("#mar%C3%A9e%20haute", ["moon"]),
        ("", list(WORDS[1:])),
    ],
)
def test_a_fragment_gives_its_section_and_those_below(web, fragment, words):
    page = web.read(f"old.test/{fragment}")
    assert (page.url, page.title, words_in(page)) == (f"http://a.test/{fragment}", "Manual", words)


def test_the_link_of_an_answer_leads_to_its_section(web):
    web.read("a.test")
    assert words_in(web.read(web.ask("moon")[0].url)) == ["moon"]


def test_an_unknown_fragment_gives_the_article_and_a_notice(web):
    page = web.read("a.test/#nothing", listener=(listener := GatheringListener()))
    assert page == web.read("a.test") and "#nothing" in listener.notices[0]
    assert words_in(web.read("a.test/#ebb", whole_page=True)) == list(WORDS)


def test_a_page_without_text_is_an_error(web, server):
    server.pages["http://a.test/logo"] = Reply(b"\x89PNG\r\n\x1a\n", headers={"Content-Type": "image/png"})
    with pytest.raises(DataError, match="no text"):
        web.read("a.test/logo")


def test_the_users_tables_do_not_stand_in_for_a_page(web):
    methods = web.read, web.article, web.sections, web.entities, web.next_page, web.pagination
    before = [method("a.test") for method in methods]
    for name in ("article", "section", "entity", "next_page", "pagination"):
        web.execute(f"CREATE TABLE {name} AS SELECT 'http://a.test/' AS url, 'mine' AS markdown")
    assert [method("a.test") for method in methods] == before
