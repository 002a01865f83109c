"""A host that asks for long waits holds up no search for pages that are only evidence."""

import json

import pytest

from squeal.net.pace import WaitBudget
from tests.helpers.harness import as_json
from tests.rot.test_moved import A, site
from tests.server import Reply

SEED, SLOW = "http://otters.example/", "http://slow.test"
NOTICE = "slow.test is slow: its robots.txt asks for a Crawl-delay of 30 s"
HITS = [
    {"url": f"{SLOW}/kelp", "title": "Marit Quill", "content": "Sea otters dive for urchins in the kelp"},
    {"url": f"{SLOW}/tea", "title": "green tea", "content": "How to brew it"},
]


@pytest.fixture
def searching(server, monkeypatch):
    """A search engine, all of whose results are on a slow host."""
    server.pages |= {
        SEED: "<title>Otters</title><p>Otters dive among kelp and eat urchins.",
        f"{SLOW}/robots.txt": "User-agent: *\nCrawl-delay: 30",
        "http://find.test/search": as_json({"results": HITS}),
    }
    monkeypatch.setenv("SQUEAL_HELPERS", "local,searxng")
    monkeypatch.setenv("SQUEAL_SEARXNG_URL", "http://find.test")


def on_slow_host(server):
    return [url for url in server.requested if url.startswith(SLOW)]


def test_only_time_beyond_the_ordinary_uses_up_the_wait_budget():
    wait_budget = WaitBudget(20)
    assert all(wait_budget.allows_wait("a", 1, 0) and wait_budget.allows_wait("a", 5, own_delay=5) for _ in range(99))
    assert [wait_budget.allows_wait("a", 10, 0.5) for _ in range(3)] == [True, True, False]
    wait_budget.note_response("b", 30)
    assert [wait_budget.allows_wait(host, 0, 0) for host in "abc"] == [True, False, True]


def test_similar_reads_posts_from_the_search_api(server, cli):
    def post(number, *hosts):
        return {"objectID": number, "comment_text": " ".join(f'<a href="http://{h}.example/">{h}</a>' for h in hosts)}

    posts = [post(n, "otters", "seals", *["eels"] * (n < 3)) for n in range(50)]
    server.pages |= {SEED: "<title>Otters</title>", "http://hn.test/search": as_json({"hits": posts, "nbPages": 1})}
    for flags in ([], ["--offline"], ["--method", "basic"]):
        helpers = ["--helpers", "hackernews", "--hackernews-url", "http://hn.test"]
        status, out, err = cli("similar", SEED, "--format", "json", *helpers, *flags)
        rows = json.loads(out)
        assert (status, [row["url"] for row in rows]) == (0, ["http://seals.example/", "http://eels.example/"])
        assert "cited beside it by https://news.ycombinator.com/item?id=" in rows[0]["reason"]
        assert "ycombinator" not in err
    assert "ycombinator" not in cli("query", "SELECT url FROM page")[1]


def test_similar_scores_results_on_a_slow_host_by_their_snippets(searching, server, cli):
    status, out, err = cli("similar", SEED, "--format", "json")
    (row,) = json.loads(out)
    assert (status, row["url"], on_slow_host(server)) == (0, f"{SLOW}/kelp", [])
    assert row["reason"] == "a search engine's snippet of it shares the words otters, dive, urchins, kelp"
    assert NOTICE in err


def test_homepage_names_the_slow_host(searching, server, cli):
    assert NOTICE in cli("homepage", "Marit Quill")[2]
    assert on_slow_host(server) == []


def test_recommend_names_the_slow_host(searching, server, cli, tmp_path):
    (tmp_path / "marks.csv").write_text(f"url\n{SEED}\n{SLOW}/kelp\n")
    cli("bookmarks", "import", "marks.csv")
    assert NOTICE in cli("bookmarks", "recommend")[2]
    assert on_slow_host(server) == []


def test_moved_waits_only_for_the_pages_own_site(searching, server, cli, monkeypatch):
    monkeypatch.setattr("squeal.net.pace._ORDINARY", 0)
    own = "http://tea.example"  # the title of a page under .test is not searched for
    server.pages |= {url.replace(A, own): page for url, page in site("new").items()}
    server.pages[f"{own}/robots.txt"] = "User-agent: *\nCrawl-delay: 0.01"
    status, out, err = cli("moved", f"{own}/old/green.html", "--hint", "green tea", "--max-wait", "0")
    assert (status, f"{own}/new/green" in out, on_slow_host(server)) == (0, True, [])
    assert NOTICE in err


def test_slow_responses_count_too_and_a_needed_page_is_still_fetched(searching, server, connect, monkeypatch):
    monkeypatch.setattr("squeal.net.pace._ORDINARY", 0)
    server.pages.pop(f"{SLOW}/robots.txt")
    server.pages |= {hit["url"]: Reply(hit["content"], wait=0.05) for hit in HITS}
    web = connect(max_wait=0.01, per_host=1)
    cursor = web.execute(
        "SELECT verdict FROM page WHERE url IN (SELECT ? FROM similar WHERE seed_url = ?)", [f"{SLOW}/tea", SEED]
    )
    assert (cursor.fetchall(), on_slow_host(server)) == ([("ok",)], [f"{SLOW}/kelp", f"{SLOW}/tea"])
    assert any("slow.test is slow: it takes long to answer" in notice for notice in cursor.notices)
