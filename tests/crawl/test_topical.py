import json
import random

import pytest

import squeal
from squeal.crawl.topical.strategies import STRATEGIES
from tests.crawl.topical_web import OTTERS, PORTAL, TAXES, paragraph, two_subjects
from tests.server import Reply, redirect


@pytest.fixture
def subjects(server):
    server.pages.update(two_subjects())


def order(web):
    return [url for (url,) in web.execute("SELECT url FROM relevance ORDER BY position")]


def tangle(seed):
    """Sixty pages of random words and links, served with waits that depend on `seed` alone."""
    content, waits = random.Random(1), random.Random(seed)
    vocabulary = ["otter", "river", "fish", "holt", *(f"word{number}" for number in range(20))]
    urls = [f"http://h{number % 7}.test/{chr(97 + number % 26)}{number}" for number in range(60)]
    pages = {}
    for url in urls:
        parts = (paragraph(" ".join(content.choices(vocabulary, k=8)), (to, "see")) for to in content.sample(urls, 6))
        pages[url] = Reply("".join(parts), wait=waits.random() / 100)
    return pages


def test_the_default_follows_the_topic_across_hosts_and_scores_each_page(subjects, server, web):
    shares, listener = [], squeal.Listener()
    listener.status = shares.append
    summary = web.crawl(PORTAL, topic="otter", max_pages=9, batch=1, listener=listener)
    assert sorted(server.requested) == [*OTTERS, PORTAL]
    assert (summary.waiting, shares[-1], len(shares)) == (3, "100% on topic", 9)
    assert web.crawl(PORTAL, topic="otter", batch=1).complete
    rows = web.execute("SELECT url, score, position FROM relevance WHERE topic = 'otter' ORDER BY position").fetchall()
    assert [position for _, _, position in rows] == list(range(1, 18))
    scores = {url: score for url, score, _ in rows}
    assert 0 < max(scores[url] for url in TAXES) < min(scores[url] for url in OTTERS) < 1
    assert web.execute("SELECT position FROM relevance WHERE url = 'PORTAL.test'").fetchall() == [(1,)]
    web.forget("portal.test")
    assert len(order(web)) == 16


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_crawl_is_the_same_whatever_answers_first_and_wherever_it_is_stopped(strategy, server, connect, tmp_path):
    options = {"seeds": list(tangle(0))[:2], "topic": "otter river", "strategy": strategy, "random_seed": 3}
    server.pages.update(tangle(1))
    whole = connect()
    whole.crawl(max_pages=30, **options)
    server.pages.update(tangle(2))
    server.log.clear()
    for pages in (1, 12, 17):
        parts = connect(db=tmp_path / "parts.db")
        assert parts.crawl(max_pages=pages, **options).pages == pages
    sql = "SELECT url, score, position FROM relevance ORDER BY position"
    assert parts.execute(sql).fetchall() == whole.execute(sql).fetchall()
    assert sorted(server.requested) == sorted(order(whole))


def test_another_random_seed_sends_the_agents_elsewhere(server, web):
    server.pages.update(pages := tangle(0))
    orders = []
    for seed in (1, 2):
        web.crawl(list(pages)[:2], topic="otter", strategy="infospiders", random_seed=seed, max_pages=20)
        orders.append(order(web))
    assert orders[0] != orders[1]
    assert len(orders[1]) == 20  # the later crawl of a topic takes the earlier one's place


def test_resuming_asks_for_no_old_page_but_seeds_and_tries_failures_last(subjects, server, connect):
    server.pages[OTTERS[1]] = Reply(status=403)
    connect().crawl(PORTAL, topic="otter", max_pages=5, batch=1)
    assert OTTERS[1] in server.requested
    before = set(server.requested)
    server.pages.update(two_subjects())
    server.log.clear()
    web = connect(max_age=0)
    assert web.crawl(PORTAL, topic="otter", batch=1).complete
    assert before & set(server.requested) == {PORTAL, OTTERS[1]}
    assert (len(order(web)), order(web)[-1]) == (17, OTTERS[1])


def test_robots_nofollow_traps_and_odd_pages_are_handled_as_in_any_crawl(server, web):
    targets = ("secret", "grow?s=1", "old", "new", "otter.png", "gone", "mailto:x@a.test", "empty")
    server.pages.update(
        {
            "http://a.test/robots.txt": "User-agent: *\nDisallow: /secret",
            "http://a.test/": paragraph("otter", *((to, "otter") for to in targets)) + "<a rel=nofollow href=ad>otter",
            "http://a.test/grow": lambda request: paragraph("otter", (request.path + "&s=1", "otter")),
            "http://a.test/old": redirect("/new"),
            "http://a.test/new": "otter",
            "http://a.test/empty": "<a href=/></a>",
            "http://a.test/otter.png": Reply(b"\x89PNG\r\n\x1a\n\0", headers={"Content-Type": "image/png"}),
        }
    )
    for strategy in STRATEGIES:
        summary = web.crawl("a.test", topic="otter", strategy=strategy)
        assert summary.verdicts == {"ok": 7, "gone": 1, "disallowed": 1}
        assert summary.skipped == {"nofollow": 1, "not HTTP": 1, "trap: parameters that keep growing": 1}
        paths = ["", "empty", "grow?s=1", "grow?s=1&s=1", "new", "otter.png"]
        assert sorted(order(web)) == [f"http://a.test/{path}" for path in paths]


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"scope": "host"}, 1), ({"depth": 1}, 5), ({"exclude": "taxes"}, 9), ({"pages_per_site": 1}, 17)],
)
def test_limits(options, expected, subjects, server, web):
    server.pages[OTTERS[2]] += paragraph("otters", ("/second", "otters")) * ("pages_per_site" in options)
    summary = web.crawl(PORTAL, topic="otter", **options)
    assert (len(server.requested), summary.complete) == (expected, True)


def test_a_shorter_way_brings_a_pages_links_within_the_depth(server, web):
    chain = {
        "": ["otter", "dull"],
        "otter": ["otters"],
        "otters": ["end"],
        "dull": ["end"],
        "end": ["last"],
        "last": [],
    }
    for name, links in chain.items():
        server.pages[f"http://a.test/{name}"] = "".join(
            paragraph("", (to, "dull" if to == "dull" else "otter")) for to in links
        )
    assert web.crawl("a.test", topic="otter", depth=3, batch=1).complete
    assert [url[14:] for url in order(web)] == ["", "otter", "otters", "end", "dull", "last"]


@pytest.mark.parametrize(
    ("language", "topic", "wanted", "other"),
    [
        ("de", "die Häuser", "Das Haus und sein Dach", "Der Wein und die Reben"),
        ("ru", "выдра", "О выдрах и реках", "О налогах и сборах"),
        ("ja", "温泉", "北海道の温泉旅館", "東京の鉄道路線"),
        ("zh", "猫", "我家的小猫很可爱", "城市的铁路很方便"),
    ],
)
def test_other_languages(language, topic, wanted, other, server, web):
    start = f'<html lang="{language}">'
    server.pages["http://a.test/"] = start + paragraph("", ("other", other)) + paragraph("", ("wanted", wanted))
    server.pages.update({"http://a.test/other": start + other, "http://a.test/wanted": start + wanted})
    web.crawl("a.test", topic=topic, batch=1)
    scores = dict(web.execute("SELECT substr(url, 15), score FROM relevance ORDER BY position").fetchall())
    assert list(scores) == ["", "wanted", "other"]
    assert scores["wanted"] > 2 * scores["other"]


def test_words_alone_start_from_the_helpers_and_resume_with_the_same_seeds(subjects, server, web, cli):
    web.execute("SELECT * FROM page WHERE url = ?", [OTTERS[5]]).fetchall()
    status, _, err = cli("crawl", "--topic", "holt", "--max-pages", 2)
    assert status == 0
    assert "helpers asked: local" in err
    assert "2 of 2 pages so far on topic (100%)" in err
    web.execute("SELECT * FROM page WHERE url = ?", [OTTERS[0]]).fetchall()
    assert "resumed" in cli("crawl", "--topic", "holt")[2]
    assert sorted(order(web)) == OTTERS[5:]


def test_an_outside_helper_gives_seeds_but_no_way_to_a_private_address(subjects, server, connect):
    results = [{"url": OTTERS[7], "title": "Otters"}, {"url": f"{server.url}/private", "title": "Otters"}]
    server.pages["http://search.test/search"] = [Reply(json.dumps({"results": results})), Reply('{"results": []}')]
    summary = connect(helpers="searxng", searxng_url="http://search.test").crawl(topic="otter")
    assert summary.verdicts == {"ok": 1, "refused": 1}


@pytest.mark.parametrize(
    ("helpers", "said"),
    [
        ("local", "(asked: local, which knows only stored pages): give a URL to start from"),
        ("wayback", "no helper that can search is turned on"),
        ("searxng", "searxng: HTTP 404"),
    ],
)
def test_without_a_seed_it_says_what_was_lacking(helpers, said, cli):
    status, _, err = cli("crawl", "--topic", "otter", "--helpers", helpers, "--searxng-url", "http://search.test")
    assert status == 3
    assert said in err
    assert "no seed to start from" in err


def test_words_that_no_page_has_are_pointed_out(subjects, cli):
    assert "no page so far has a word of “ottre”" in cli("crawl", PORTAL, "--topic", "ottre")[2]
    assert "note:" not in cli("crawl", PORTAL, "--topic", "otter")[2]


def test_agents_die_out_where_nothing_is_on_the_topic(server, web):
    for number in range(150):
        server.pages[f"http://a.test/{number}"] = f'<a href="{number + 1}"></a>'
    summary = web.crawl("a.test/0", topic="otter", strategy="infospiders")
    assert (summary.pages, summary.skipped) == (101, {"known to no living agent": 1})
    assert "died out" in summary.stopped


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topic": " ?! "}, "at least one word"),
        ({"topic": "otter", "strategy": "shrak"}, "did you mean shark"),
        ({"topic": "otter", "batch": 0}, "batch must be"),
        ({"topic": "otter", "random_seed": -1}, "random_seed must be"),
        ({"strategy": "shark"}, "for a crawl with a topic"),
    ],
)
def test_bad_options(options, message, server, web):
    with pytest.raises(squeal.ProgrammingError, match=message):
        web.crawl(PORTAL, **options)
    assert not server.log


def test_the_default_takes_share_buttons_and_images_last(server, web):
    share, image = "http://social.test/share?u=http://seed.test/", "http://seed.test/otter.jpg"
    server.pages["http://seed.test/"] = paragraph("otter", (share, "Share this otter"), (image, "otter")) + paragraph(
        "Elsewhere", ("http://plain.test/", "more")
    )
    web.crawl("http://seed.test/", topic="otter", max_pages=2, batch=1)
    assert sorted(server.requested) == ["http://plain.test/", "http://seed.test/"]


def test_an_offline_crawl_leaves_the_unfinished_one_alone(subjects, connect):
    web = connect()
    assert web.crawl(PORTAL, topic="otter", max_pages=9, batch=1).waiting == 3
    offline = connect(offline=True).crawl(PORTAL, topic="otter", batch=1)
    assert (offline.resumed, offline.stopped) == (
        False,
        "no stored page in its scope is left; 3 more would need the network",
    )
    rest = web.crawl(PORTAL, topic="otter", batch=1)
    assert (rest.resumed, rest.pages, len(order(web))) == (True, 8, 17)


def test_a_crawl_as_of_the_past_keeps_the_scores_of_the_present(subjects, connect):
    web = connect()
    web.execute("FETCH page(url = ?)", [PORTAL])
    ((then,),) = web.execute("SELECT fetched_at FROM page WHERE url = ?", [PORTAL])
    web.crawl(PORTAL, topic="otter")
    past = connect(as_of=then).crawl(PORTAL, topic="otter")
    assert ([page.url for page in past.topical.pages], len(order(web))) == ([PORTAL], 17)


@pytest.mark.parametrize("options", [{"topic": "otter"}, {"scope": "any"}])
def test_a_forgotten_site_no_longer_waits(subjects, server, web, options):
    assert web.crawl(PORTAL, max_pages=1, **options).waiting == 4
    web.forget("taxes0.test")
    assert web.crawl(PORTAL, **options).complete
    assert set(server.requested) >= {*OTTERS, *TAXES[1:]}
    assert TAXES[0] not in server.requested
