import random
from itertools import combinations

import pytest

from squeal.mining.duplicates import MAX_GROUP


def exact(one, other):
    ours, theirs = ({tuple(w[n : n + 5]) for n in range(len(w) - 4)} for w in (one.split(), other.split()))
    return len(ours & theirs) / len(ours | theirs)


def edited(text, places, words):
    return " ".join(words(1) if n in places else word for n, word in enumerate(text.split()))


@pytest.mark.parametrize("threshold", [0.5, 0.8, 0.9])
def test_pairs_are_those_of_exact_jaccard(web, put, words, threshold):
    chance, texts = random.Random(2), {}
    for family in range(10):
        text = words(300)
        texts |= {f"http://a.test/{family}-{n}": edited(text, chance.sample(range(300), n), words) for n in range(8)}
    put(texts)
    expected = {(a, b): alike for a, b in combinations(texts, 2) if (alike := exact(texts[a], texts[b])) >= threshold}
    assert {pair[:2]: pair.similarity for pair in web.duplicates(threshold)} == pytest.approx(expected)


def test_clusters_are_transitive_and_pairs_come_in_both_orders(web, put, words):
    text = words(400).split()
    put({f"http://a.test/{n}": " ".join(text[25 * n : 25 * n + 250]) for n in range(6)})
    rows = web.execute("SELECT url, other_url, cluster FROM near_duplicate").fetchall()
    neighbours = [(n, m) for n in range(6) for m in range(6) if abs(n - m) == 1]
    assert sorted(rows) == [(f"http://a.test/{n}", f"http://a.test/{m}", 1) for n, m in neighbours]


def test_empty_pages_are_not_duplicates_but_short_ones_are(web, put):
    put({f"http://a.test/{n}": html for n, html in enumerate(["", "", "<img src=a>", "Hi there", "hi, there", "Bye"])})
    assert web.duplicates() == [("http://a.test/3", "http://a.test/4", 1, 1)]


@pytest.mark.parametrize(
    "layout", ["<div>{0}</div><main>{1}</main><div>{2}</div>", "<p>{0}<p>{1}<p>{2}", "{0} {1} {2}"]
)
def test_a_shared_frame_does_not_make_duplicates(web, put, words, layout):
    top, bottom = words(450), words(450)
    pages = {f"http://a.test/{n}": layout.format(top, words(60), bottom) for n in range(5)}
    put(pages | {"http://b.test/": pages["http://a.test/0"]})
    assert [pair[:2] for pair in web.duplicates()] == [("http://a.test/0", "http://b.test/")]


PLAIN_FRAMES = [
    "<div>{0}</div><div>{1}</div><div>{2}</div>",
    "<div>{0} {2}</div><div>{1}</div>",
    "<div><p>{0}<p>{2}</div><div><h2>News</h2><p>{1}</div>",
    "<title>Site</title><div><div><p>{0}</div><div><p>{1}</div><div><p>{2}</div></div>",
    "<table><tr><td>{0}<td>{1}<td>{2}</table>",
]


@pytest.mark.parametrize("layout", PLAIN_FRAMES)
@pytest.mark.parametrize("size", [2, 3, 30])
def test_pages_in_a_plain_frame_are_told_apart_by_their_articles(web, put, words, layout, size):
    top, bottom, articles = words(450), words(450), [words(60) for _ in range(size)]
    put({f"http://a.test/{n}": layout.format(top, article, bottom) for n, article in enumerate(articles)})
    assert web.duplicates() == []
    put({"http://a.test/copy": layout.format(top, edited(articles[1], [30], words), bottom)})
    assert [pair[:2] for pair in web.duplicates()] == [("http://a.test/1", "http://a.test/copy")]


@pytest.mark.parametrize(("framed", "others"), [(2, 30), (MAX_GROUP + 2, 5 * MAX_GROUP)])
def test_a_frame_on_a_small_share_of_a_site(web, put, words, framed, others):
    frame = words(300)
    pages = {f"http://a.test/{n}": f"<div><p>{frame}</div><div>{words(30)}</div>" for n in range(framed)}
    put(pages | {f"http://a.test/other/{n}": words(2) for n in range(others)})
    put({"http://a.test/copy": pages["http://a.test/1"]})
    assert [pair[:2] for pair in web.duplicates()] == [("http://a.test/1", "http://a.test/copy")]


@pytest.mark.parametrize(
    ("layout", "other_host"),
    [
        ("<div><p>{0}<p>{1}<p>{2}</div>", "a.test"),
        ("<main><div>{0}</div><div>{1}</div><div>{2}</div></main>", "a.test"),
        ("<title>Otters - News</title><div><h1>Otters</h1><p>{0}<p>{2}</div><div>{1}</div>", "a.test"),
        ("<div><p>{0}<p>{2}</div><div>{1}</div>", "b.test"),
    ],
    ids=["a paragraph rewritten", "marked content", "one headline and two sidebars", "a copy in another site's frame"],
)
def test_a_long_article_is_not_taken_for_a_frame(web, put, words, layout, other_host):
    start, end = words(450), words(450)
    put({url: layout.format(start, words(60), end) for url in ("http://a.test/1", f"http://{other_host}/2")})
    assert len(web.duplicates()) == 1


def test_many_edited_copies_are_not_taken_for_a_frame(web, put, words):
    text = words(400)
    put({f"http://a.test/{n}": edited(text, [30 * n + 9], words) for n in range(12)})
    assert len(web.duplicates()) == 12 * 11 / 2


def test_a_huge_cluster_of_identical_pages_is_listed_in_linear_space(web, put):
    put({f"http://a.test/{n}": "Please sign in to see this page" for n in range(MAX_GROUP + 1)})
    counts = "SELECT count(*), count(DISTINCT url), count(DISTINCT cluster) FROM near_duplicate"
    assert web.execute(counts).fetchall() == [(2 * MAX_GROUP, MAX_GROUP + 1, 1)]


def test_duplicates_follow_the_store_and_the_as_of_time(connect, put, words):
    web = connect()
    put(dict.fromkeys(["http://a.test/", "http://b.test/"], words(50)))
    assert len(web.duplicates()) == 1
    put({"http://b.test/": words(50)}, day=5)
    assert web.duplicates() == []
    assert len(connect(as_of="2020-01-02").duplicates()) == 1


def test_mirrors_and_the_command(cli, put, words):
    tree = {path: words(50) for path in ("", "a", "b", "x/1", "x/2", "x/3")}
    put({root + path: text for root in ("http://a.test/docs/", "http://b.test/") for path, text in tree.items()})
    assert cli("duplicates", "--mirrors")[1].splitlines()[1:] == ["http://a.test/docs/,http://b.test/,6,1.0"]
    status, out, err = cli("duplicates")
    assert (status, len(out.splitlines())) == (0, 7)
    assert "http://b.test/ mirrors http://a.test/docs/" in err
    assert cli("duplicates", "--threshold", "80")[::2] == (2, "squeal: the threshold must be from 0.1 to 1, not 80.0\n")
