from collections import Counter

import pytest

from squeal import urls
from squeal.embeddings.model import Model
from tests.crawl.test_topical import order, tangle
from tests.crawl.topical_web import paragraph
from tests.models import write_model

A = "http://a.test/"
TANGLE = {"seeds": list(tangle(0))[:2], "topic": "otter river"}


@pytest.fixture
def model(tmp_path):
    meanings = "otter lutra word1 word2", "tax levy word3", "river word4"
    return str(write_model(tmp_path / "model", *meanings, only_english=True))


@pytest.fixture
def embedded(monkeypatch):
    texts, encode = [], Model.encode
    monkeypatch.setattr(Model, "encode", lambda self, batch: texts.extend(batch) or encode(self, batch))
    return texts


def crawled(web, **options):
    web.crawl(A, topic="otter", batch=1, **options)
    return [url.removeprefix(A) for url in order(web)]


def test_a_link_is_taken_for_what_its_anchor_means(model, server, connect):
    server.pages.update({A: paragraph("", ("x", "levy"), ("y", "lutra")), A + "x": "x", A + "y": "y"})
    assert crawled(connect(model="none")) == ["", "x", "y"]
    assert crawled(connect(model=model)) == ["", "y", "x"]
    assert crawled(connect(model=model), strategy="shark") == ["", "x", "y"]


def test_the_links_of_a_page_that_means_the_topic_go_first(model, server, connect):
    server.pages.update({A: paragraph("otter", ("1", ""), ("2", "")), A + "x": "x", A + "y": "y"})
    server.pages.update({A + "1": paragraph("levy", ("x", "")), A + "2": paragraph("lutra", ("y", ""))})
    for setting, expected in (("none", ["x", "y"]), (model, ["y", "x"])):
        web = connect(model=setting)
        web.crawl(A, topic="otter", batch=2)
        assert order(web)[3:] == [A + name for name in expected]


def test_a_crawl_in_another_language_goes_by_words(model, embedded, server, connect):
    page = '<html lang="de">' + paragraph("Die Tiere", ("x", "levy"), ("y", "lutra"))
    server.pages.update({A: page, A + "x": "x", A + "y": "y"})
    assert crawled(connect(model=model)) == ["", "x", "y"]
    assert embedded == ["otter"]


def test_only_a_few_links_are_embedded_for_each_page(model, embedded, server, connect):
    server.pages[A] = paragraph("otter", *((f"n{number}", "see") for number in range(100)))
    crawled(connect(model=model), max_pages=3)
    assert sum(text.startswith("see n") for text in embedded) == 16


def test_a_resumed_crawl_is_the_same_and_embeds_nothing_again(model, embedded, server, connect, tmp_path):
    server.pages.update(tangle(1))
    whole = connect(model=model)
    whole.crawl(max_pages=30, **TANGLE)
    at_once = Counter(embedded)
    embedded.clear()
    for pages in (1, 12, 17):
        parts = connect(db=tmp_path / "parts.db", model=model)
        parts.crawl(max_pages=pages, **TANGLE)
    assert order(parts) == order(whole)
    assert Counter(embedded) - at_once == {"otter river": 2}


@pytest.mark.parametrize("pages_per_site", [None, 4])
@pytest.mark.parametrize("starts_with_model", [True, False])
def test_the_model_may_come_or_go_between_runs(starts_with_model, pages_per_site, model, server, connect):
    server.pages.update(tangle(1))
    first, second = (model, "none") if starts_with_model else ("none", model)
    connect(model=first).crawl(max_pages=20, pages_per_site=pages_per_site, **TANGLE)
    before = order(web := connect(model=second))
    summary = web.crawl(pages_per_site=pages_per_site, **TANGLE)
    assert (summary.resumed, summary.complete, order(web)[:20]) == (True, True, before)
    assert sorted(server.requested) == sorted(order(web))
    if pages_per_site:
        assert max(Counter(map(urls.site, order(web))).values()) == pages_per_site
    else:
        assert len(order(web)) == 60
