import gzip

import pytest

from tests.server import Reply, redirect

WALL = "<title>Just a moment...</title><p>Checking your browser before accessing the site."


@pytest.fixture
def load(web, tmp_path):
    """Imports these bytes into `web`."""

    def run(*records, into=web):
        (tmp_path / "archive").write_bytes(b"".join(records))
        return into.import_archive(tmp_path / "archive")

    return run


@pytest.fixture
def varied(server):
    """A reply of every kind, all smaller than 5,000 bytes but those that are meant to be too big."""
    zipped = {"Content-Encoding": "gzip"}
    replies = {
        "": Reply(
            "<title>Home</title><a href=old>a</a><a href=guide/#top>b</a><a href=//b.test>c</a><a href=gone>d</a>"
        ),
        "old": redirect("/guide", 301),
        "guide": redirect("/guide/"),
        "guide/": Reply("<title>Guide</title><a href=setup>Set up</a>", headers={"X-Robots-Tag": "noindex"}),
        "refresh": Reply('<meta http-equiv=refresh content="0; url=/latin">'),
        "latin": Reply(
            b"<title>Caf\xe9</title><a href=x>\xe9</a>", headers={"Content-Type": "text/html; charset=latin1"}
        ),
        "zipped": Reply(gzip.compress(b"<title>Small</title><a href=/>home</a>"), headers=zipped | {"X-Name": "é"}),
        "bomb": Reply(gzip.compress(b" " * 1_000_000), headers=zipped),
        "corrupt": Reply(b"\x1f\x8bnot gzip at all", headers=zipped),
        "large": Reply("x" * 6000),
        "picture": Reply(b"\x89PNG\r\n\x1a\n\0", headers={"Content-Type": "image/png"}),
        "gone": Reply("No", 404),
        "lost": redirect("/gone"),
        "private": Reply("No", 403),
        "wall": Reply(WALL),
        "loop": redirect("/pool"),
        "pool": redirect("/loop"),
    }
    replies = {f"http://a.test/{path}": reply for path, reply in replies.items()}
    server.pages.update(replies)
    return replies
