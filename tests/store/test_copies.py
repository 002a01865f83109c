"""Copies are found by comparing only the pages in question."""

import random

import pytest

from squeal.store.copies import Copies
from squeal.store.database import Store
from tests.store.memory import corpus_of, write


def text(seed, length=150):
    return " ".join(random.Random(seed).choices([f"word{n}" for n in range(2000)], k=length))


def originals(corpus):
    found = Copies(corpus, corpus.pages).originals(corpus, range(len(corpus.pages)))
    return {corpus.pages[row].url: corpus.pages[first].url for row, first in found.items() if row != first}


def sketches(store):
    return store.value("SELECT count(*) FROM squeal_sketch")


def test_it_agrees_with_the_comparison_of_all_pages():
    pages = {}
    for n in range(60):  # from the same text to one in which a third is new
        pages[f"http://a.test/{n}"] = f"<p>{text(n)}"
        pages[f"http://b.test/{n}"] = f"<p>{text(n, 150 - n)} {text(-n - 1, n)}"
    corpus = corpus_of(pages)
    found = originals(corpus)
    assert found == {pair.other_url: pair.url for pair in corpus.duplicates()}
    assert 10 < len(found) < 30


def test_only_the_page_and_its_likes_are_compared():
    corpus = corpus_of({f"http://{host}.test/{n}": text(n) for host in "ab" for n in range(20)})
    assert corpus.page_keys(["http://b.test/7"]) == {"http://b.test/7": "a.test/7"}
    assert sketches(corpus.store) == 2


def test_articles_in_an_unmarked_frame_are_not_copies():
    pages = {f"http://a.test/{n}": f"<p>{text('frame', 900)}<p>{text(n, 40)}" for n in range(60)}
    corpus = corpus_of(pages | {"http://a.test/print": pages["http://a.test/33"] + " printed"})
    assert originals(corpus) == {"http://a.test/print": "http://a.test/33"}


def test_a_chain_has_one_original_whatever_is_asked_first():
    words = text(0, 400).split()
    pages = {f"http://{host}.test/": " ".join(words[25 * n : 25 * n + 300]) for n, host in enumerate("abcd")}
    for order in (sorted(pages), sorted(pages, reverse=True)):
        corpus = corpus_of(pages)
        assert [corpus.page_keys([url])[url] for url in order] == ["a.test"] * 4


def test_pages_without_words_are_not_copies():
    assert originals(corpus_of({"http://a.test/": "<p>", "http://b.test/": "<p>", "http://c.test/": "..."})) == {}


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "web.db")
    yield store
    store.close()


def test_no_copy_of_the_seed_is_similar_to_it_however_many_there_are(store, connect):
    pages = {f"http://copy.test/{n}": text(0) for n in range(150)}
    write(store, pages | {"http://other.test/": f"{text(0, 50)} {text(1)}"})
    assert [page.url for page in connect(offline=True).similar("copy.test/0", "text")] == ["http://other.test/"]


def test_a_search_compares_only_its_best_hits_and_still_fills_the_limit(store, connect):
    write(store, {f"http://copy.test/{n}": f"<title>Otters</title>{text(0)}" for n in range(8)})
    write(store, {f"http://a.test/{n}": f"otters {text(n + 1)}" for n in range(100)})
    found = [result.url for result in connect(offline=True).search("otters", limit=5)]
    assert len(found) == 5
    assert [url for url in found if "copy" in url] == found[:1]
    assert sketches(store) == 8
    assert store.value("SELECT count(*) FROM squeal_fingerprint") <= 20
