import numpy as np
import pytest

from squeal.crawl.topical.graph import Graph, Outcomes
from squeal.crawl.topical.page_terms import read, term_ids
from squeal.crawl.topical.strategies import strategy_named
from squeal.crawl.topical.strategies.base import Observation
from squeal.crawl.topical.strategies.infospiders import Agent, link_inputs
from squeal.crawl.topical.topic import Topic
from squeal.document import read_html
from tests.crawl.topical_web import paragraph

A = "http://a.test/"
WORDS = Topic("otter")
WORDS._term_weights = lambda terms, language: np.ones(len(terms))  # so that cosines can be worked out on paper


def reading(html):
    return read(read_html(html, A).link_contexts(), "en")


def told(name, pages, seeds=()):
    seen = [Observation(A + path, reading(html)) for path, html in pages.items()]
    waiting = {url: None for page in seen for url in page.text.urls if url.removeprefix(A) not in pages}
    strategy = strategy_named(name)(seeds, waiting, WORDS, 0)
    for page in seen:
        strategy.observe(page)
    return strategy


def test_a_links_context_is_its_parent_and_the_frame_has_none():
    body = (
        b"<title>T</title><nav>Menu <a href=n>home</a></nav><main><p>One <b><a href=x>two</a></b> three<p>four</main>"
    )
    text, own_length, links = read_html(body.decode(), A).link_contexts()
    assert text[:own_length].split() == ["T", "One", "two", "three", "four"]
    found = [(link.url, text[link.start : link.end], text[link.parent_start : link.parent_end]) for link in links]
    assert [tuple(map(str.strip, link)) for link in found] == [
        (A + "n", "home", "home"),
        (A + "x", "two", "One two three"),
    ]


PAGE = paragraph("otter", ("x", "river")) + paragraph("", ("y", "tax"))  # its cosine is 1 / sqrt(3)


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [
        ("best-first", 3**-0.5, 3**-0.5),
        ("dom", 0.25 * 3**-0.5 + 0.75 * 2**-0.5, 0.25 * 3**-0.5),
        ("shark", 0.25 * 3**-0.5 + 0.1 * 3**-0.5, 0.25 * 3**-0.5 + 0.1 * 3**-0.5),
    ],
)
def test_link_scores(name, x, y):
    assert told(name, {"": PAGE}).scores == pytest.approx({A + "x": x, A + "y": y})


def test_shark_inherits_through_irrelevant_pages_and_then_gives_up():
    chain = {"": paragraph("otter", ("1", ""))} | {f"{n}": paragraph("tax", (n + 1, "")) for n in (1, 2, 3)}
    scores = told("shark", chain).scores
    assert [scores[f"{A}{n}"] for n in (2, 3, 4)] == pytest.approx([1 / 8, 1 / 16, 1 / 32 - 1])


def test_a_hub_cites_several_hosts_of_the_seeds():
    seeds = [f"http://seed{number}.test/" for number in range(3)]
    pages = {
        "one": paragraph("", (seeds[0], ""), ("x", "")),
        "all": paragraph("", *((seed + "page", "") for seed in seeds), ("y", "")),
    }
    scores = told("hub", pages, seeds).scores
    assert (scores[A + "x"], scores[A + "y"]) == (0, pytest.approx(0.25 * 6 / 10))


def test_the_default_weighs_all_links_to_a_url_and_leaves_images_for_last():
    good = paragraph("otter", ("otter.jpg", ""), ("menu", ""), ("once", ""), ("twice", ""))
    pages = {"1": good, "2": paragraph("otter", ("menu", ""), ("twice", "")), "3": paragraph("tax", ("menu", ""))}
    pages["4"] = pages["3"]
    assert told("default", pages).choose(4) == [A + name for name in ("twice", "once", "menu", "otter.jpg")]


def test_the_default_prefers_the_neighbours_of_links_that_turned_out_well():
    names = ["bad", "x", *"abcdefgh", "y", "good"]
    pages = {"": paragraph("", *((name, "") for name in names)), "bad": "tax", "good": "otter"}
    chosen = told("default", pages).choose(10)
    assert A + "y" in chosen[:4]
    assert A + "x" in chosen[-4:]


def test_the_default_learns_which_words_at_a_link_lead_to_good_pages():
    pages = {
        "1": paragraph("recommended", ("good", "site")),
        "2": paragraph("sponsored", ("bad", "site")),
        "3": paragraph("sponsored", ("x", "site")),
        "4": paragraph("recommended", ("y", "site")),
        "good": "otter",
        "bad": "tax",
    }
    assert told("default", pages).choose(2) == [A + "y", A + "x"]


@pytest.mark.parametrize(
    ("good", "bad", "like_bad", "like_good"),
    [
        ("zoo/a", "shop/b", "shop/c", "zoo/d"),
        ("species_a.html", "offer_b.html", "offer_c.html", "species_d.html"),
        ("a", "b", "sea_tax", "sea_otter"),
    ],
)
def test_the_default_goes_by_a_urls_folder_and_name(good, bad, like_bad, like_good):
    pages = {f"{number}": paragraph("", (to, "")) for number, to in enumerate([good, bad, like_bad, like_good])}
    assert told("default", pages | {good: "otter", bad: "tax"}).choose(2) == [A + like_good, A + like_bad]


def test_the_default_prefers_the_folder_of_all_seeds():
    pages = {"zoo/1": paragraph("", ("zoology", ""), ("zoo/birds/owl", "")), "zoo/2": "otter"}
    assert told("default", pages, [A + "zoo/1", A + "zoo/2"]).choose(1) == [A + "zoo/birds/owl"]
    assert told("default", pages, [A + "zoo/1"]).choose(1) == [A + "zoology"]


def graph_of(*links):
    """Page n has the URL n, and links to the URLs `links[n]`."""
    dests = np.array([dest for own in links for dest in own])
    return Graph(10, np.arange(len(links)), np.array([len(own) for own in links]), dests)


def test_coupling_discounts_a_link_that_every_page_has():
    _, with_rare, with_menu, _ = graph_of([8, 9], [8, 9], [7, 9], [6, 9]).coupling(np.arange(4) == 0)
    assert with_rare == pytest.approx(1)
    assert 0 < with_menu < 0.02


def test_cocitation_counts_a_short_list_for_more():
    graph = graph_of([], [0, 3], [0, 4, 6, 7, 8, 9], [], [], [])
    in_short, in_long, uncited = graph.cocitation(np.arange(6) == 0)[3:]
    assert (in_short, in_long, uncited) == pytest.approx([6**-0.5, 14**-0.5, 0])


def test_links_on_different_pages_are_no_neighbours():
    is_visited = (np.arange(10) == 5).astype(float)
    gains = graph_of([4, 5], [6]).neighbours(Outcomes(0.6 * is_visited, is_visited))
    assert gains.tolist() == pytest.approx([0.3, 0.3, 0])


def agent(weights, beta=2.0):
    return Agent(term_ids(["otter", "tax"], "en"), np.array(weights), beta, 2.0)


def test_an_input_sums_inverse_distances():
    page = reading("otter river " + '<a href="x">otter</a> tax')
    assert link_inputs(page, agent([]).keywords).tolist() == [[pytest.approx(1 / 3 + 1), 1 / 2, 1]]


def test_an_agent_learns_the_payoff_and_half_of_what_follows():
    learner, good, bad = agent([0.0, 0.5, 0.0]), np.array([1.0, 0, 1]), np.array([0, 1.0, 1])
    for _ in range(1500):
        learner.learn(good, payoff=0.3, best_next=0.4)
        learner.learn(bad, payoff=0, best_next=0)
    assert learner.estimates(np.array([good, bad])) == pytest.approx([0.5, 0], abs=1e-3)


def test_an_agent_picks_by_softmax():
    picker, random = agent([np.arctanh(0.5), 0, 0]), np.random.default_rng(0)
    picker.frontier = {"x": np.array([1.0, 0, 1]), "y": np.array([0, 1.0, 1])}
    picks = [picker.pick("xy", "", random) for _ in range(2000)]
    assert picks.count("x") / 2000 == pytest.approx(np.e / (np.e + 1), abs=0.03)


def test_offspring_share_energy_and_links_and_may_take_a_word_of_the_page():
    random, keywords = np.random.default_rng(0), set()
    for _ in range(20):
        parent = agent([0.8, 0.1, 0.0])
        parent.frontier = dict.fromkeys("wxyz", np.ones(3))
        child = parent.reproduce(WORDS.vector(reading("otter holt")), random)
        assert (parent.energy, child.energy, list(parent.frontier), list(child.frontier)) == (1, 1, [*"wy"], [*"xz"])
        assert 0 < abs(child.weights[0] - 0.8) <= 0.2
        keywords.add(tuple(child.keywords))
    assert keywords == {tuple(term_ids(["otter", second], "en")) for second in ("tax", "holt")}


def test_the_population_grows_on_the_topic():
    spiders = told("infospiders", {"": paragraph("otter", *((name, "") for name in "abcd"))})
    for population in (1, 2):
        (url,) = spiders.choose(8)
        del spiders.waiting[url]
        spiders.observe(Observation(url, reading("otter")))
        assert len(spiders.agents) == population
    assert len(spiders.choose(8)) == 2
