import random
from itertools import permutations

import networkx
import pytest

import squeal
from squeal.store.database import Store
from tests.server import Reply, redirect


def random_graph(seed, pages, sites, most_links):
    chance = random.Random(seed)
    urls = [f"http://s{n % sites}.test/{n}" for n in range(pages)]
    return {url: chance.choices(urls, k=chance.randrange(most_links + 1)) for url in urls}


def reference(graph):
    return networkx.DiGraph({url: [dest for dest in dests if dest != url] for url, dests in graph.items()})


def pagerank(graph, **options):
    return pytest.approx(networkx.pagerank(reference(graph), tol=1e-13, max_iter=1000, **options), abs=1e-9)


def scores(web, sql="SELECT url, score FROM pagerank"):
    return dict(web.execute(sql).fetchall())


def exchange(sites):
    homes = [f"http://ring{n}.test/" for n in range(sites)]
    return dict.fromkeys(homes, homes)


@pytest.mark.parametrize(("pages", "sites", "most_links"), [(200, 1, 6), (12, 12, 8), (60, 5, 12), (30, 4, 20)])
def test_ranks_agree_with_networkx(web, put_graph, pages, sites, most_links):
    put_graph(graph := random_graph(pages, pages, sites, most_links))
    assert scores(web) == pagerank(graph)
    hubs, authorities = networkx.hits(reference(graph), tol=1e-12)
    assert scores(web, "SELECT url, hub FROM hits") == pytest.approx(hubs, abs=1e-7)
    assert {page.url: page.score for page in web.rank("authorities", limit=None)} == pytest.approx(
        authorities, abs=1e-7
    )
    starts = list(graph)[:2]
    personal = {page.url: page.score for page in web.rank(seeds=starts, limit=None)}
    assert personal == pagerank(graph, personalization=dict.fromkeys(starts, 1))


def test_hits_tells_nearly_equal_communities_apart(web, put_graph):
    put_graph({f"http://a.test/{n}": [f"http://a.test/{n % 2}"] for n in range(401)} | {"http://a.test/1": []})
    put_graph({"http://a.test/0": []}, day=2)
    assert web.rank("authorities")[0] == (1, "http://a.test/0", pytest.approx(1, abs=1e-7))


def test_which_links_count(web, server):
    server.pages |= {
        "http://a.test/": '<a href=old>1</a><a href=b>2</a><a href=/>3</a><a href=c rel="ugc NoFollow">4</a>'
        "<a href=gone>5</a><a href=unfetched>6</a><a href=d rel=nofollowers>7</a>",
        "http://a.test/old": redirect("/b"),
        "http://a.test/b": "<a href=old>self</a><a href=c>c</a>",
        "http://a.test/c": "<meta name=robots content=nofollow><a href=/>home</a>",
        "http://a.test/d": Reply("<a href=/>home</a>", headers={"X-Robots-Tag": "nofollow"}),
        "http://a.test/e": "<a href=old>b</a>",
    }
    for name in ("", "old", "c", "d", "e", "gone"):
        web.execute("SELECT title FROM page WHERE url = ?", [f"a.test/{name}"])
    counted = {"": "bd", "b": "c", "c": "", "d": "", "e": "b"}
    assert scores(web) == pagerank(
        {f"http://a.test/{k}": [f"http://a.test/{d}" for d in v] for k, v in counted.items()}
    )
    assert web.rank(seeds="A.test/old") == web.rank(seeds="a.test/b")


def test_results_follow_the_store_and_the_as_of_time(connect, put_graph):
    web, old, new = connect(), random_graph(1, 20, 1, 4), random_graph(2, 25, 1, 4)
    put_graph(old)
    assert scores(web) == pagerank(old)
    put_graph(new, day=5)
    assert scores(web) == scores(web) == pagerank(new)
    assert scores(connect(as_of="2020-01-03")) == pagerank(old)


def test_ranking_goes_on_while_another_program_writes(web, put_graph, tmp_path):
    put_graph(graph := random_graph(1, 20, 1, 4))
    other = Store(tmp_path / "web.db")
    with other.writing():
        assert scores(web) == pagerank(graph)
    other.close()


@pytest.mark.parametrize("table", ["pagerank", "hits", "spam_signal", "near_duplicate"])
def test_an_empty_store(web, table):
    assert web.execute(f"SELECT * FROM {table}").fetchall() == []


def test_pages_without_links(web, put):
    put({"http://a.test/": "", "http://b.test/": ""})
    assert web.execute("SELECT score, hub FROM pagerank JOIN hits USING (url)").fetchall() == [(0.5, 0), (0.5, 0)]


def test_a_link_exchange_is_flagged_and_gains_nothing(web, put_graph):
    honest, ring = random_graph(3, 30, 10, 4), exchange(6)
    put_graph(honest | ring)
    assert scores(web, "SELECT url, kind FROM spam_signal") == dict.fromkeys(ring, "link_exchange")
    ranks = scores(web)
    assert max(map(ranks.get, ring)) < min(map(ranks.get, honest))
    assert sum(ranks.values()) == pytest.approx(1)


def test_an_exchange_through_pages_of_links(web, put_graph):
    homes = list(exchange(5))
    put_graph({home: [f"{home}links"] for home in homes} | {f"{home}links": homes for home in homes})
    assert set(homes) <= set(scores(web, "SELECT url, kind FROM spam_signal"))


@pytest.mark.parametrize(
    "graph",
    [
        exchange(3),
        exchange(5) | {f"http://fan{n}.test/": list(exchange(5)) for n in range(4)},
        {f"http://a.test/{n}": [f"http://a.test/{m}" for m in range(9)] for n in range(9)},
        {f"http://s{a}.test/to{b}": [f"http://s{b}.test/to{c}"] for a, b, c in permutations(range(6), 3) if c != a},
    ],
    ids=["three friends", "well supported", "one site", "scattered links"],
)
def test_ordinary_mutual_links_are_not_flagged(web, put_graph, graph):
    put_graph(graph)
    assert web.execute("SELECT * FROM spam_signal").fetchall() == []


STUFFING = "cheap otters, best otters online " * 12


@pytest.mark.parametrize(
    "html",
    [
        f'<div STYLE = "display: none">{STUFFING}</div>',
        f"<style>.x {{position: absolute; left: -9999px}}</style><p class=x>{STUFFING}",
        f"<font color=white>{STUFFING}</font>",
        f'<div style="display:none"><b>Deals</b> {STUFFING}</div>',
        "".join(f'<i style="font-size:0">{word} </i>' for word in STUFFING.split()),
        f"<body text=white>{STUFFING}",
    ],
)
def test_stuffed_hidden_text_is_flagged_and_discounted(web, put, html):
    put({"http://a.test/": html, "http://b.test/": "Otters live by rivers, and eat fish"})
    ((url, kind, reason),) = web.execute("SELECT * FROM spam_signal").fetchall()
    assert (url, kind) == ("http://a.test/", "hidden_text")
    assert '"otters" 24 times' in reason
    assert [page.url for page in web.rank()] == [page.url for page in web.search("otters")] == ["http://b.test/", url]


def test_menus_tabs_and_visible_repetition_are_not_flagged(web, put, words):
    hidden = [
        "".join(f"<li>Otter tours {word}" for word in words(40).split()),
        " ".join(f"<a href=x>{month} {year}</a>" for month in ("May", "June") for year in range(2000, 2020)),
        "The ferry leaves from the north pier at noon. " * 8,
        words(300),
    ]
    put({f"http://a.test/{n}": f'<div style="display:none">{html}</div>' for n, html in enumerate(hidden)})
    put({"http://b.test/": f'<p style="color:red">{STUFFING}'})
    assert web.execute("SELECT * FROM spam_signal").fetchall() == []


def test_search_prefers_central_pages_and_leaves_out_copies_and_noindex(web, put, put_graph, words):
    copied = f"otters {words(80)}"
    put({f"http://a.test/{name}": f"otters {words(40)}" for name in "az"})
    put({"http://a.test/copy1": copied, "http://a.test/copy2": copied + " more"})
    put({"http://a.test/private": "<meta name=robots content=noindex>otters"})
    put_graph({"http://b.test/": ["http://a.test/z"]})
    assert [page.url for page in web.search("otters")] == ["http://a.test/z", "http://a.test/a", "http://a.test/copy1"]


def test_the_command(cli, put_graph, web):
    put_graph({"http://a.test/": ["http://b.test/"], "http://b.test/": []})
    assert cli("rank", "--method", "hubs", "--limit", 1)[1].splitlines() == ["rank,url,score", "1,http://a.test/,1.0"]
    assert "1,http://b.test/,1.0" in cli("rank", "--from", "b.test")[1]
    assert cli("rank", "--from", "c.test")[::2] == (
        2,
        "squeal: cannot rank from http://c.test/: no good copy of it is stored\n",
    )
    with pytest.raises(squeal.ProgrammingError, match="only pagerank"):
        web.rank("hubs", "a.test")
