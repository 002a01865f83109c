"""The methods of `similar` and `recommend` need only a corpus."""

import math

import pytest

from squeal.apps.recommend.choosing import Chooser
from squeal.apps.recommend.interests import Examples
from squeal.apps.similar import METHODS
from squeal.apps.similar.methods import similar_pages
from squeal.apps.similar.seeds import Seeds
from squeal.mining.vectors import idf
from tests.store.memory import corpus_of

OTTERS, SEALS, WHALES, COMETS, MOONS = (
    f"http://{name}.test/" for name in ("otters", "seals", "whales", "comets", "moons")
)


def listing(*urls):
    return "<ul>" + "".join(f'<li><a href="{url}">item</a>' for url in urls) + "</ul>"


@pytest.fixture
def corpus():
    return corpus_of(
        {
            OTTERS: "<p>Otters dive for urchins in the kelp along the coast",
            SEALS: "<title>Seals</title><p>Seals rest along the coast, and dive through kelp",
            COMETS: "<p>A telescope shows the orbit of a comet",
            MOONS: "<p>The orbit of a moon, seen by telescope",
            "http://a.test/": f"<h2>Sea</h2>{listing(OTTERS, SEALS, WHALES)}<h2>Sky</h2>{listing(COMETS)}",
            "http://b.test/": f"<h2>Fur</h2>{listing(SEALS, OTTERS)}<h2>Rock</h2>{listing(MOONS)}",
        },
        gone=[WHALES],
    )


@pytest.mark.parametrize("method", [method for method in METHODS if method not in ("novelty", "personal")])
def test_each_method_finds_the_nearest_page(corpus, method):
    found = similar_pages(Seeds(corpus, ["https://www.otters.test/"]), method)
    assert found[0].url == SEALS
    assert OTTERS not in [one.url for one in found]


def test_the_default_gives_both_kinds_of_evidence(corpus):
    reason = similar_pages(Seeds(corpus, [OTTERS]), "default")[0].reason
    assert 'http://a.test/ under "Sea"' in reason
    assert "kelp" in reason


def test_each_folder_gets_its_own_subject_once(corpus):
    folders = [Examples("Sea", [OTTERS], [], [], ()), Examples("Sky", [COMETS], [], [], ())]
    chooser = Chooser(corpus, [OTTERS, COMETS], last_cycle=0)
    assert {one.folder: one.url for one in chooser.choose("content", folders, 1)} == {"Sea": SEALS, "Sky": MOONS}
    assert chooser.choose("content", folders, 1) == []


def test_a_page_that_is_gone_is_not_recommended(corpus):
    chosen = Chooser(corpus, [OTTERS], 0).choose("givealink", [Examples("Sea", [OTTERS], [], [], ())], 10)
    assert (chosen[0].url, chosen[0].title) == (SEALS, "Seals")
    assert WHALES not in [one.url for one in chosen]


@pytest.mark.parametrize(("smoothing", "ratio"), [("none", 5), ("add_one", 5.5), ("log1p", 6), ("bm25", 4.4)])
def test_the_variants_of_idf(smoothing, ratio):
    assert idf(10, [2], smoothing) == pytest.approx([math.log(ratio)])
    assert idf(10, 2, smoothing, root=True) == pytest.approx(math.sqrt(math.log(ratio)))
