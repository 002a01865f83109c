"""The helpers against Debian's MediaWiki and searx, each confined to loopback."""

import json
import sqlite3
from contextlib import closing
from urllib.request import urlopen

import pytest

from squeal.helpers.helper import Backlink
from tests import mediawiki
from tests.helpers.harness import OTHER, TARGET
from tests.programs import free_port, serving

pytestmark = pytest.mark.system

ARTICLES = {
    "Sea otter": f"The sea otter floats in kelp. [{TARGET} Otters] and [{OTHER}/ seals]",
    "Café & C++ (100%?)": "An otter of the sea, and no weed. [http://example.org/otters/ x] [[Sea otter]]",
    "Longer": f"[{TARGET}-and-more x] [https://example.org/find?q=a&b=* y] [https://example.org z]",
    "Talk:Sea otter": f"kelp [{TARGET} x]",
    **{f"Pup {n}": "whiskers [https://example.org/pups x]" for n in range(505)},
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with mediawiki.running(tmp_path_factory.mktemp("wiki"), ARTICLES, "$wgMiserMode = true;") as url:
        yield url


def test_mediawiki(bench, wiki):
    def ask(ability, *question, **settings):
        results = ability("wikipedia", *question, wikipedia_url=f"{wiki}/api.php", **settings)
        assert bench.job.state.failures == []
        return results

    def titles(query, **settings):
        return {hit.title for hit in ask(bench.search, query, **settings)}

    cafe = "Café & C++ (100%?)"
    assert titles("sea otter") == titles("otter -sea") == {"Sea otter", cafe}
    assert titles('"sea otter" floats') == titles("kelp") == {"Sea otter"}
    assert titles('"otter sea"') == titles("walrus") == titles("whisk*") == titles("Talk:kelp") == set()
    assert (len(titles("whiskers", tolinks=600)), bench.job.state.searches) == (505, 2)

    (otter,), (other,) = ask(bench.search, "kelp"), ask(bench.search, "weed")
    assert otter.snippet.startswith("The sea otter floats in kelp.")
    with urlopen(other.url) as page:
        assert b"and no weed" in page.read()

    assert ask(bench.backlinks, TARGET) == [Backlink(otter.url, TARGET), Backlink(other.url, TARGET)]
    assert ask(bench.backlinks, TARGET, OTHER) == [Backlink(otter.url, TARGET), Backlink(otter.url, OTHER)]
    assert ask(bench.backlinks, otter.url) == [Backlink(other.url, otter.url)]
    assert len(ask(bench.backlinks, "https://example.org/pups", tolinks=600)) == 505
    for target in ("https://example.org/find?q=a&b=*", "http://example.org/"):
        assert ask(bench.backlinks, target) == [Backlink(f"{wiki}/index.php/Longer", target)]


@pytest.fixture
def searx(tmp_path):
    port = free_port()
    with closing(sqlite3.connect(tmp_path / "books.db")) as books, books:
        books.execute("CREATE TABLE book (url, title, content)")
        rows = [(f"https://example.org/{n}", f"Book {n}", "otter") for n in range(25)]
        books.executemany("INSERT INTO book VALUES (?, ?, ?)", [*rows, (OTHER, "Bang", '"a ddg b"')])
    engine = {
        "name": "books",
        "shortcut": "b",
        "engine": "sqlite",
        "categories": "general",
        "database": str(tmp_path / "books.db"),
        "query_str": "SELECT * FROM book WHERE content = :query",
    }
    files = "/usr/share/python3-searx"
    address = {"bind_address": "127.0.0.1", "port": port, "base_url": False}
    settings = {  # complete, so that no other engine is loaded
        "engines": [engine],
        "general": {"debug": False, "instance_name": "books"},
        "server": {**address, "secret_key": "only-for-this-test", "http_protocol_version": "1.0"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "en"},
        "ui": {
            "static_path": f"{files}/static",
            "templates_path": f"{files}/templates",
            "default_theme": "oscar",
            "default_locale": "en",
        },
        "outgoing": {"request_timeout": 30},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
    }
    (tmp_path / "settings.yml").write_text(json.dumps(settings))
    with serving(["searx-run"], port, SEARX_SETTINGS_PATH=str(tmp_path / "settings.yml")) as url:
        yield url


def test_searx(bench, searx):
    hits = bench.search("searxng", searxng_url=searx)
    assert {hit.title for hit in hits} == {f"Book {n}" for n in range(25)}
    assert (bench.job.state.searches, bench.job.state.failures) == (4, [])
    assert (bench.search("searxng", "walrus", searxng_url=searx), bench.job.state.failures) == ([], [])
    # Sent as typed, this would be read as a command to redirect.
    assert [hit.url for hit in bench.search("searxng", '"a !!ddg b"', searxng_url=searx)] == [OTHER]
