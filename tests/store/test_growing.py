"""What search, similar and recommend keep in the store grows by the pages that changed."""

import random
from contextlib import closing

import numpy as np
import pytest

from squeal.mining import ranks
from squeal.mining.topics import TopicModel
from squeal.store import citations, housekeeping, snapshots, text_space, texts
from squeal.store.corpus import Corpus
from squeal.store.database import Store, now
from squeal.store.hiding import hide_signed_in_pages
from tests.store.memory import Reader, corpus_of, write

SUBJECTS, EACH = 4, 15


def url(subject, n):
    return f"http://site{subject}.test/{n}"


def page(subject, n, version=0):
    words = random.Random(f"{subject} {n} {version}").choices([f"s{subject}w{word}" for word in range(60)], k=40)
    return f'<title>Notes</title><p>{" ".join(words)} <a href="{url(subject, (n + 1) % EACH)}">next</a>'


def pages_about(subject, count=EACH):
    return {url(subject, n): page(subject, n) for n in range(count)}


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "FEW_PAGES", 10)
    monkeypatch.setattr(text_space, "_BLOCK", 7)
    with closing(Store(tmp_path / "web.db")) as store:
        for subject in range(SUBJECTS):
            write(store, pages_about(subject))
        yield store


@pytest.fixture
def calls(monkeypatch):
    """Starts to record the arguments of each call of a function."""

    def record(owner, name):
        function, made = getattr(owner, name), []
        monkeypatch.setattr(owner, name, lambda *arguments: made.append(arguments) or function(*arguments))
        return made

    return record


def corpus_in(store, **job):
    return Corpus(store, Reader(**job))


def nearest(corpus, seed, count):
    """The pages that are nearest by words, provided that they are by topics too."""
    space, rows = corpus.text_space, [corpus.row_of[seed]]
    by_words, by_topics = (
        {corpus.pages[row].url for row in np.argsort(-scores)[:count]}
        for scores in (space.cosines(space.vector(rows)), space.topic_cosines(rows))
    )
    assert by_words == by_topics
    return by_words


class TestTextSpace:
    def test_new_pages_are_folded_in_and_nothing_else_is_read(self, store, calls):
        assert nearest(corpus_in(store), url(0, 0), EACH) == set(pages_about(0))
        read, learnt = calls(texts, "_analysed"), calls(TopicModel, "learnt_from")
        write(store, {url(2, "new"): page(2, 99)})
        for seed in (url(2, "new"), url(2, 0)):
            assert nearest(corpus_in(store), seed, EACH + 1) == {*pages_about(2), url(2, "new")}
        assert (len(read), len(learnt)) == (1, 0)

    def test_pages_of_a_subject_that_the_topics_never_saw_find_one_another(self, store, calls):
        _ = corpus_in(store).text_space
        learnt = calls(TopicModel, "learnt_from")
        write(store, pages_about(9, 4))
        assert nearest(corpus_in(store), url(9, 0), 4) == set(pages_about(9, 4))
        assert not learnt

    def test_a_changed_page_counts_as_it_is_now_and_a_lost_one_not_at_all(self, store, calls):
        _ = corpus_in(store).text_space
        learnt = calls(TopicModel, "learnt_from")
        write(store, {url(0, 3): page(1, 3, version=1)}, gone=[url(1, 5)])
        assert nearest(corpus_in(store), url(1, 0), EACH) == {*pages_about(1), url(0, 3)} - {url(1, 5)}
        assert nearest(corpus_in(store), url(0, 0), EACH - 1) == set(pages_about(0)) - {url(0, 3)}
        assert not learnt

    def test_the_topics_are_learnt_again_after_many_changes(self, store, calls):
        _ = corpus_in(store).text_space
        learnt = calls(TopicModel, "learnt_from")
        write(store, pages_about(9, 7))
        _ = corpus_in(store).text_space
        assert len(learnt) == 1
        assert store.value("SELECT count(DISTINCT version) FROM squeal_snapshot") == 1

    def test_it_answers_alike_when_another_process_has_dropped_the_vectors(self, store):
        space = corpus_in(store).text_space
        before = space.cosines(space.vector([0]))
        store.rows("DELETE FROM squeal_snapshot")
        assert space.cosines(space.vector([0])).tolist() == before.tolist()
        assert store.value("SELECT count(*) FROM squeal_snapshot") == 0

    def test_a_store_that_cannot_be_written_reads_each_page_once(self, store, calls):
        read = calls(texts, "_analysed")
        store.rows("PRAGMA query_only = ON")
        corpus = corpus_in(store)
        assert nearest(corpus, url(0, 0), EACH) == set(pages_about(0))
        assert corpus.page_keys([url(0, 0)]) == {url(0, 0): "site0.test/0"}
        assert corpus.link_space.features(0)
        assert len(read) == SUBJECTS * EACH

    def test_the_past_does_not_replace_the_present(self, store, calls):
        before = now()
        write(store, pages_about(9))
        _ = corpus_in(store).text_space
        assert len(corpus_in(store, read_time=before).text_space.topics) == SUBJECTS * EACH
        learnt = calls(TopicModel, "learnt_from")
        _ = corpus_in(store).text_space
        assert not learnt

    def test_hidden_pages_leave_no_trace_in_the_space_of_an_agent(self, store):
        write(store, pages_about(9, 2))
        store.rows("UPDATE squeal_visit SET credentials = 'x' WHERE id > ?", (SUBJECTS * EACH,))
        with_hidden = corpus_in(store).text_space.term_ids
        hide_signed_in_pages(store)
        assert len(corpus_in(store).text_space.term_ids) < len(with_hidden)


@pytest.mark.parametrize("pages", [{}, {url(0, 0): "<p>"}, {url(0, 0): "otters", url(1, 0): "comets"}])
def test_the_spaces_of_a_store_in_which_nothing_is_shared(pages):
    corpus = corpus_of(pages)
    texts, links = corpus.text_space, corpus.link_space
    assert texts.cosines(texts.vector(range(len(pages)))).tolist() == [0] * len(pages)
    assert links.scores(links.profile([])).tolist() == [0] * len(pages)


def test_only_the_links_of_new_pages_are_read(store, calls):
    _ = corpus_in(store).link_space
    read = calls(citations, "cited_urls")
    write(store, {url(2, "new"): page(2, 0, version=1)})
    corpus = corpus_in(store)
    space = corpus.link_space
    scores = space.scores(space.profile([space.features(corpus.row_of[url(2, "new")])]))
    assert {corpus.pages[row].url for row in np.flatnonzero(scores)} == {url(2, "new"), url(2, 0), url(2, 1)}
    assert [len(document_ids) for _, document_ids in read] == [1]


class TestRanks:
    def test_they_are_worked_out_again_only_after_many_changes(self, store, calls):
        ranked = calls(ranks, "pagerank")
        assert list(corpus_in(store).recent_ranks().scores) == list(corpus_in(store).pagerank().scores)
        write(store, pages_about(8, 3))
        assert len(corpus_in(store).recent_ranks().url_ids) == SUBJECTS * EACH
        assert len(ranked) == 1
        write(store, pages_about(9, 4))
        assert len(corpus_in(store).recent_ranks().url_ids) == SUBJECTS * EACH + 7

    def test_forgetting_a_site_drops_them(self, store):
        corpus_in(store).recent_ranks()
        housekeeping.forget(store, url(0, 3))
        assert len(corpus_in(store).recent_ranks().url_ids) == SUBJECTS * EACH - 1

    def test_a_search_finds_a_new_page_and_discounts_it_if_it_is_stuffed(self, store, connect, calls):
        web = connect(offline=True)
        assert web.search("s0w1")
        ranked = calls(ranks, "pagerank")
        stuffed = "<title>Otters</title><p>Otters<p style='display:none'>" + "otters cheap " * 30
        write(store, {url(9, 0): stuffed, url(9, 1): page(9, 1) + " otters"})
        assert [result.url for result in web.search("otters")] == [url(9, 1), url(9, 0)]
        assert not ranked


def test_pruning_drops_all_of_it_and_the_answers_stay(store):
    def sizes():
        tables = ("terms", "fingerprint", "sketch", "link_features", "snapshot")
        return [store.value(f"SELECT count(*) FROM squeal_{table}") for table in tables]

    corpus = corpus_in(store)
    topics, *_ = corpus.text_space.topics, corpus.link_space, corpus.duplicates()
    assert all(sizes())
    housekeeping.prune(store, 1, None)
    assert not any(sizes())
    assert np.allclose(corpus_in(store).text_space.topics, topics, atol=1e-4)
