import time
from datetime import UTC, datetime
from math import log

import numpy as np
import pytest
from pytest import approx

import squeal
from squeal.mining import pair_measures
from squeal.mining.taxonomy import Taxonomy
from squeal.mining.vectors import Bag
from tests.server import redirect
from tests.studies.small_web import CATEGORIES, COSINE, LIN, PAGES, WEB, A, B, C, D, fetch


@pytest.fixture(autouse=True)
def _pages(server):
    server.pages.update(WEB)


def alike(web, kind, *arguments):
    return web.execute(f"SELECT {kind}_similarity({', '.join('?' * len(arguments))})", arguments).fetchone()[0]


def near(*values):
    return approx(list(values), abs=1e-6)


def file_pages(web, table, rows):
    web.execute(f"CREATE TABLE {table} (url, category)")
    web.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)


def test_content_and_links(web):
    fetch(web, *PAGES)
    assert [alike(web, "content", A, other) for other in PAGES] == near(1, 1, COSINE, 0)
    # {a, b, elsewhere} against itself, {a, b, c}, {b, c, d} and {c, d}
    assert [alike(web, "link", A, other) for other in PAGES] == near(1, 2 / 4, 1 / 5, 0)


def test_the_words_of_one_page_count_in_a_small_store(web):
    fetch(web, A, C)
    assert alike(web, "content", A, C) == approx(log(1.5) ** 2 / (log(1.5) ** 2 + log(3) ** 2), abs=1e-6)


def test_many_pairs_at_once_agree_with_single_pairs(monkeypatch):
    monkeypatch.setattr(pair_measures, "_DENSE_TERMS", 5)
    random, texts = np.random.default_rng(0), np.arange(8)
    cosines = pair_measures.Cosines([Bag.of(map(str, random.integers(30, size=20))) for _ in texts])
    assert cosines.between(texts, texts) == approx(np.array([[cosines.of(a, b) for b in texts] for a in texts]))


def test_spellings_ids_and_redirects(server, web):
    server.pages["http://old.test/"] = redirect(C)
    fetch(web, *PAGES, "old.test")
    sql = "SELECT content_similarity('A.test', 'old.test'), content_similarity(url_id(?), url_id(?))"
    assert list(web.execute(sql, [A, C]).fetchone()) == near(COSINE, COSINE)


@pytest.mark.parametrize("kind", ["content", "link", "semantic"])
def test_null_for_what_is_not_stored(server, web, kind):
    file_pages(web, "categories", [(A, "x"), (B, "x")])
    fetch(web, A, "missing.test")
    assert [alike(web, kind, A, other) for other in (B, "missing.test", None, "not a url", 7.5, b"\0")] == [None] * 6
    assert "not stored" in web.execute(f"SELECT {kind}_similarity(?, ?)", [A, B]).notices[0]
    assert B not in server.requested


@pytest.mark.parametrize("start, end", [("", ""), ("", " LIMIT 1"), ("CREATE TABLE kept AS ", "; SELECT * FROM kept")])
def test_a_filter_waits_for_the_pages_that_the_statement_fetches(web, start, end):
    sql = f"""SELECT p.url FROM link l JOIN page p ON p.url = l.dest_url
        WHERE l.source_url = '{A}' AND content_similarity(l.source_url, l.dest_url) > 0.5"""
    assert web.execute(start + sql + end).fetchall() == [(B,)]


def test_a_statement_that_writes_keeps_the_terms_too(web):
    fetch(web, A, B)
    web.execute("CREATE TABLE kept AS SELECT content_similarity(?, ?)", [A, B])
    assert web.execute("SELECT *, (SELECT count(*) FROM squeal_terms) FROM kept").fetchall() == [(1, 2)]


def test_a_filter_in_a_subquery_saves_fetches(server, web):
    sql = """SELECT p.url FROM (SELECT url FROM page WHERE url IN (?1, ?2, ?3) AND content_similarity(url, ?1) > 0.5) s
        JOIN link l ON l.source_url = s.url JOIN page p ON p.url = l.dest_url WHERE s.url <> ?1"""
    assert web.execute(sql, [A, B, C]).fetchall() == [(C,)]
    assert D not in server.requested


def test_as_of(server, connect):
    fetch(connect(), A, B)
    then = datetime.now(UTC).isoformat()
    time.sleep(0.01)
    server.pages[B] = "granite"
    fetch(web := connect(max_age=0), B, C)
    assert (alike(web, "content", A, B), alike(web, "link", A, B), alike(web, "link", A, C)) == (0, 0.666667, 0)
    past = connect(as_of=then)
    assert (alike(past, "content", A, B), alike(past, "link", A, B), alike(past, "link", A, C)) == (1, 0.5, None)


def test_pages_that_were_rolled_back_are_forgotten(web):
    fetch(web, A)
    web.execute("BEGIN")
    fetch(web, B)
    assert alike(web, "content", A, B) == 1
    web.rollback()
    fetch(web, D)
    assert (alike(web, "content", A, B), alike(web, "content", A, D)) == (None, 0)


def test_where_the_categories_come_from(web):
    fetch(web, *PAGES)
    with pytest.raises(squeal.ProgrammingError, match="needs categories: import a table `categories`"):
        alike(web, "semantic", A, B)
    web.study_locality(CATEGORIES)
    assert [alike(web, "semantic", A, other) for other in PAGES] == near(1, 1, LIN, 0)
    file_pages(web, "categories", [(A, "x"), (B, "y"), ("https://www.c.test/index.html", "x")])
    assert [alike(web, "semantic", A, other) for other in PAGES] == [1, 0, 1, None]
    web.execute("INSERT INTO categories VALUES (?, 'x')", [B])
    assert alike(web, "semantic", A, B) == 1
    file_pages(web, "mine", [(A, "x"), (D, "x")])
    assert alike(web, "semantic", A, D, "mine") == 1
    web.execute("CREATE VIEW folders AS SELECT url, folder FROM bookmark")
    for name in ("absent", "bookmark", "folders"):
        with pytest.raises(squeal.Error, match="CREATE TABLE"):
            alike(web, "semantic", A, B, name)


def test_lin_and_its_graph_form():
    cats, dogs, toys, rest = ("pets", "cats"), ("pets", "dogs"), ("shop", "toys"), ("rest",)
    filings = [cats, dogs, toys, toys, *[rest] * 4]
    assert list(Taxonomy(filings, {}).similarities([0])) == near(1, 2 * log(2 / 8) / (2 * log(1 / 8)), 0, 0)
    # With toys under pets too, pets has 4 of the 8.
    both = Taxonomy(filings, {(("pets",), toys): 1})
    assert list(both.similarities([0])) == near(1, 1 / 3, 2 * log(4 / 8) / (log(1 / 8) + log(2 / 8)), 0)
    # Half under it, they add 1 to pets, and that 1 is all that the two share.
    half = Taxonomy(filings, {(("pets",), toys): 0.5})
    assert half.similarities([0])[2] == half.similarities([2])[0] == approx(log(3 / 8) / (2 * log(1 / 8)))


def test_a_path_takes_one_cross_link_at_most():
    a, b, c, rest = ("a",), ("b",), ("c",), ("rest",)
    similarities = Taxonomy([a, b, c, rest], {(a, b): 0.5, (b, c): 0.5}).similarities([0])
    assert similarities[1] > 0 == similarities[2]


def test_a_category_that_holds_everything_says_nothing():
    taxonomy = Taxonomy([("top",), ("top", "a"), ("top", "b")], {})
    assert [list(taxonomy.similarities([n])) for n in range(3)] == np.eye(3).tolist()
