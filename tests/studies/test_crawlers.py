import csv
import json

import pytest

import squeal
from tests.crawl.topical_web import OTTERS, PORTAL, two_subjects
from tests.server import redirect

TOPIC = {"topic": "otter", "seeds": [PORTAL], "targets": OTTERS[:4]}


@pytest.fixture(autouse=True)
def _subjects(server):
    server.pages.update(two_subjects())


def test_recall_and_precision(server, web):
    points = web.study_crawlers([TOPIC], ["breadth-first", "default:1"], max_pages=20, step=5)
    assert [(p.strategy, p.pages, p.recall, p.precision) for p in points if p.pages in (5, 20)] == [
        ("breadth-first", 5, 0.25, 0.2),
        ("breadth-first", 20, 1, round(4 / 17, 4)),  # the web has 17 pages
        ("default:1", 5, 1, 0.8),
        ("default:1", 20, 1, round(4 / 17, 4)),
    ]
    assert points[0].similarity < points[3].similarity == points[7].similarity < points[4].similarity
    assert len(server.requested) == 17


def test_means_a_description_and_targets_that_redirect(server, web):
    server.pages.update({"http://a.test/": '<a href="b">x</a> kelp', "http://a.test/b": "kelp"})
    server.pages["http://a.test/old"] = redirect("/b")
    kelp = {"topic": "x", "seeds": "a.test", "targets": ["a.test", "a.test/old"], "description": "Kelps"}
    (alone,) = web.study_crawlers([kelp], "shark", max_pages=2, step=2)
    assert alone[2:6] == (1, None, 0.5, round((2**-0.5 + 1) / 2, 4))
    (both,) = web.study_crawlers([kelp, TOPIC], "breadth-first", max_pages=2, step=2)
    assert both[2:5] == (0.5, 0.5, 0.25)


def test_a_study_leaves_the_users_crawl_alone(web):
    web.crawl(PORTAL, topic="otter", max_pages=3)
    web.study_crawlers([TOPIC], "default", max_pages=6)
    assert web.execute("SELECT count(*) FROM relevance").fetchall() == [(3,)]
    assert web.info().unfinished_crawls == 1
    assert web.crawl(PORTAL, topic="otter", max_pages=3).resumed


def test_offline_gives_the_same_curves(connect):
    live = connect().study_crawlers([TOPIC], max_pages=8)
    assert [point[:6] for point in connect(offline=True).study_crawlers([TOPIC], max_pages=8)] == [p[:6] for p in live]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.jsonl", f"\ufeff{json.dumps(TOPIC)}\r\n\r\n"),
        ("t.json", json.dumps([TOPIC], indent=1)),
        ("t.csv", f"Topic,Seeds,Targets\notter,{PORTAL},{' '.join(OTTERS[:3])}\notter,,{OTTERS[3]}\n"),
    ],
)
def test_the_command(name, text, cli, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    status, out, _ = cli("study", "crawlers", name, "--strategy", "breadth-first", "--max-pages", 5, "--step", 5)
    (row,) = csv.DictReader(out.splitlines())
    assert (status, row["recall"], row["frontier"]) == (0, "0.25", "4")


def test_the_plot_and_what_is_left_out(cli, tmp_path):
    lost = {"topic": "kelp", "seeds": ["nowhere.test"], "targets": ["a.test"]}
    (tmp_path / "t.json").write_text(json.dumps([lost, TOPIC | {"targets": [OTTERS[0], "a.test"]}]))
    status, _, err = cli("study", "crawlers", "t.json", "--max-pages", 4, "--plot", "curves.svg")
    assert status == 0
    assert "“kelp” is left out: no seed could be fetched, such as http://nowhere.test/" in err
    assert "1 of 2 targets of “otter” cannot be fetched" in err
    assert all(label in (tmp_path / "curves.svg").read_text() for label in ("Target recall", "infospiders"))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no topics"),
        (json.dumps(TOPIC) + "\n{", {}, "line 2 is not JSON"),
        ("[3]", {}, "topic 1: `topic` must be"),
        (json.dumps(TOPIC | {"targets": [PORTAL]}), {}, "not among its seeds"),
        (json.dumps(TOPIC | {"seeds": ["ftp://a.test"]}), {}, "`seeds`: 'ftp://a.test' is not an HTTP"),
        (json.dumps(TOPIC), {"strategies": "dom:x"}, "after the colon"),
        (json.dumps(TOPIC), {"strategies": "shrak"}, "no such strategy: shrak"),
        (json.dumps(TOPIC), {"plot": "curves.doc"}, "extension"),
    ],
)
def test_bad_input_is_refused_before_any_request(text, options, message, server, web, tmp_path):
    (tmp_path / "t.jsonl").write_text(text)
    with pytest.raises(squeal.Error, match=message):
        web.study_crawlers(tmp_path / "t.jsonl", **options)
    assert not server.log
