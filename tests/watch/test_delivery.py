import json
from pathlib import Path

import feedparser
import pytest

from tests.server import Reply, redirect
from tests.watch.shop import LIST, SHOP, listing, watcher

HOOK = "http://hooks.test/services/s3cr3t-t0ken"
NASTY = "&lt;script&gt;alert(1)&lt;/script&gt; ]]&gt; &lt;!channel&gt;\x01"


@pytest.fixture
def received(server):
    """The bodies that the webhook has accepted."""
    bodies = []

    def accept(request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        assert (request.command, request.headers["Content-Type"]) == ("POST", "application/json")
        bodies.append(json.loads(body))
        return Reply(status=204)

    server.pages[HOOK] = accept
    return bodies


def test_the_feed_is_valid_and_keeps_its_ids(cli, server):
    watch, feeds = watcher(cli, LIST.replace("AS price", "AS price, url")), []
    server.pages[SHOP] = [listing(lamp=10), listing(lamp=12), listing(lamp=12, **{NASTY: 1})]
    for _ in range(4):
        assert watch("--feed", "out.atom")[0] == 0
        feeds.append(Path("out.atom").read_bytes())
    empty, first, second, _ = map(feedparser.parse, feeds)
    assert [(feed.bozo, feed.version, len(feed.entries)) for feed in (empty, first, second)] == [
        (False, "atom10", count) for count in range(3)
    ]
    assert feeds[2] == feeds[3] and empty.feed.id == second.feed.id
    added, changed = second.entries
    assert changed.id == first.entries[0].id != added.id
    assert (changed.title, changed.link) == ("changed: lamp", SHOP)
    assert "price: 12 (was 10)" in changed.content[0].value
    assert added.title.startswith("added: <script>alert(1)</script> ]]>") and added.title_detail.type == "text/plain"
    assert b"<script>" not in feeds[2]


def test_a_feed_that_cannot_be_written_loses_nothing(cli, server):
    watch = watcher(cli, LIST)
    server.pages[SHOP] = [listing(lamp=10), listing(lamp=12)]
    watch()
    status, rows, err = watch("--feed", "missing/out.atom")
    assert (status, rows) == (3, ["changed lamp 12 10"]) and "cannot write missing/out.atom" in err
    watch("--feed", "out.atom")
    assert len(feedparser.parse(Path("out.atom").read_bytes()).entries) == 1


def test_the_webhook_gets_changes_only(cli, server, received, monkeypatch):
    monkeypatch.setenv("SQUEAL_WEBHOOK", HOOK)
    watch = watcher(cli, LIST)
    server.pages[SHOP] = [listing(lamp=10), listing(lamp=12, **{NASTY: 1})]
    for _ in range(3):
        assert watch("--name", "shop", "--send-header", "X-Key: only-for-the-shop")[0] == 0
    (body,) = received
    assert body["watch"] == "shop" and "<" not in body["text"]
    change = body["changes"][0]
    assert (change["change"], change["new"]["price"], change["old"]["price"]) == ("changed", 12, 10)
    assert [request.headers.get("X-Key") for request in server.log if "hooks" in request.target] == [None]


@pytest.mark.parametrize("failure", [Reply(status=500), redirect("http://elsewhere.test/"), lambda _: None])
def test_a_failed_delivery_is_sent_again_and_its_url_stays_secret(cli, server, received, tmp_path, failure):
    watch, accept = watcher(cli, LIST), server.pages[HOOK]
    server.pages |= {SHOP: [listing(lamp=10), listing(lamp=11), listing(lamp=12)], HOOK: failure}
    watch("--webhook", HOOK)
    status, rows, err = watch("--webhook", HOOK)
    assert (status, rows) == (3, ["changed lamp 11 10"]) and "webhook failed" in err and "s3cr3t" not in err
    server.pages[HOOK] = accept
    assert watch("--webhook", HOOK)[:2] == (0, ["changed lamp 12 11"])
    assert [change["new"]["price"] for body in received for change in body["changes"]] == [11, 12]
    assert not [file for file in tmp_path.glob("web.db*") if b"s3cr3t" in file.read_bytes()]
    assert "http://elsewhere.test/" not in server.requested


@pytest.mark.parametrize("flags", [["--webhook", "ftp://hooks.test/s3cr3t"], ["--webhook", HOOK, "--offline"]])
def test_a_webhook_that_cannot_be_called_is_refused(cli, flags):
    status, _, err = watcher(cli, LIST)(*flags)
    assert status == 2 and "webhook" in err and "s3cr3t" not in err
