import gc
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

from squeal.errors import Cancelled
from squeal.mining.topics import TopicModel
from squeal.store import visits
from squeal.store.corpus import Corpus
from squeal.store.database import now
from tests.store.memory import Reader, corpus_of, write

A, B, C, OLD, DEAD = (f"http://{name}.test/" for name in ("a", "b", "c", "old", "dead"))
PAGES = {A: f'<p>Sea otters eat urchins <a href="{OLD}">more</a>', B: "<p>Otters float in kelp"}


@pytest.fixture
def corpus():
    return corpus_of(PAGES, {OLD: B}, [DEAD])


def again(corpus, **job):
    return Corpus(corpus.store, Reader(**job))


def urls_in(corpus):
    return [page.url for page in corpus.pages]


class TestParts:
    def test_a_page_counts_once_and_only_if_it_works(self, corpus):
        assert urls_in(corpus) == [A, B]
        assert corpus.page_count == 2
        assert corpus.row_of == {A: 0, B: 1, OLD: 1}
        assert corpus.outcomes([DEAD, C])[DEAD].verdict == "gone"

    def test_texts_and_links_have_the_same_rows(self, corpus):
        assert "urchins" in corpus.words(0).values()
        assert 0 < corpus.cosines.of(0, 1) < 1
        assert corpus.links.toarray().tolist() == [[0, 1], [0, 0]]
        assert [one.source_url for one in corpus.links_to(corpus.aliases(B))] == [A]

    def test_spellings_redirects_and_near_duplicates_are_one_page(self):
        corpus = corpus_of({**PAGES, C: PAGES[B]}, {OLD: B})
        same = [B, "https://www.b.test/index.html?utm_source=x", OLD, C]
        assert set(corpus.page_keys(same).values()) == {"b.test"}
        assert {B, OLD, C, "https://www.c.test/"} <= set(corpus.aliases(B))
        assert [corpus.find(url) for url in (*same, DEAD)] == [1, 1, 1, 2, None]

    def test_pages_and_links_load_no_numpy(self):
        program = (
            "import sys; from tests.store.memory import corpus_of; corpus = corpus_of({'http://a.test/': 'a'});"
            "corpus.find('http://a.test/'); corpus.links_to(['http://a.test/']); assert 'numpy' not in sys.modules"
        )
        subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])


class TestCache:
    def test_jobs_share_parts_until_the_pages_change(self, corpus):
        assert corpus.pages is again(corpus).pages
        write(corpus.store, {C: "new"})
        assert urls_in(again(corpus)) == [A, B, C]
        assert urls_in(corpus) == [A, B]

    def test_each_read_time_has_its_own_pages(self, corpus):
        before = now()
        write(corpus.store, {C: "new"}, gone=[A])
        assert urls_in(again(corpus)) == [B, C]
        assert urls_in(again(corpus, read_time=before)) == [A, B]

    def test_the_text_space_outlasts_a_refetch_and_a_new_failure(self, corpus, monkeypatch):
        space = corpus.text_space
        monkeypatch.delattr(TopicModel, "learnt_from")
        write(corpus.store, PAGES)
        assert again(corpus).text_space.topics is space.topics
        write(corpus.store, {}, gone=[C])
        assert again(corpus).text_space.topics.tolist() == space.topics.tolist()

    def test_what_was_rolled_back_is_not_taken_for_the_next_change(self, corpus):
        corpus.store.rows("SAVEPOINT attempt")
        write(corpus.store, {C: "comets"})
        assert urls_in(again(corpus)) == [A, B, C]
        corpus.store.rows("ROLLBACK TO attempt; RELEASE attempt")
        write(corpus.store, {DEAD: "back"})
        assert urls_in(again(corpus)) == [A, B, DEAD]

    def test_a_part_that_was_read_after_a_change_is_not_shared(self, corpus):
        corpus.store.rows("BEGIN")
        write(corpus.store, {C: "comets"})
        assert urls_in(corpus) == [A, B, C]
        corpus.store.rows("ROLLBACK")
        assert urls_in(again(corpus)) == [A, B]

    def test_only_the_current_job_can_cancel(self, corpus):
        with pytest.raises(Cancelled):
            _ = again(corpus, is_cancelled=True).bags
        assert len(again(corpus).bags) == 2

    def test_an_applications_part_is_built_again_for_other_inputs(self, corpus):
        first = corpus.cached("mine", object, inputs=[1])
        assert again(corpus).cached("mine", object, inputs=[1]) is first
        assert again(corpus).cached("mine", object, inputs=[2]) is not first

    def test_it_does_not_keep_a_closed_store_alive(self):
        corpus = corpus_of(PAGES)
        _ = corpus.cosines, corpus.text_space, corpus.neighbourhoods, corpus.pagerank()
        _ = corpus.link_space, corpus.page_keys([A, B]), corpus.recent_ranks()
        corpus.store.close()
        store = weakref.ref(corpus.store)
        del corpus
        gc.collect()
        assert store() is None


def test_typed_reads_filter_the_current_visits(corpus):
    def found(**filters):
        return {page.url for page in visits.all_pages(corpus.store, visits.NOW, **filters)}

    assert found() == found(live=True) == {A, B, OLD, DEAD}
    assert found(with_document=True) == {A, B, OLD}
    assert found(checked_since=now() + 1) == set()
