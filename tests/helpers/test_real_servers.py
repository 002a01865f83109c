"""The helpers against Debian's MediaWiki and searx, each confined to loopback."""

import json
import os
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from urllib.request import urlopen
from xml.sax.saxutils import escape

import pytest

from squeal.helpers.helper import Backlink
from tests.helpers.harness import OTHER, TARGET

pytestmark = pytest.mark.system

MEDIAWIKI = "/usr/share/mediawiki"
# The tests' guard reaches only Python, so PHP runs with no way to open a connection or start a program.
SEALED = (
    "curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,socket_connect,socket_sendto,"
    "gethostbyname,gethostbynamel,gethostbyaddr,dns_get_record,checkdnsrr,getmxrr,mail,"
    "exec,passthru,popen,proc_open,shell_exec,system"
)
PHP = ["php", "-d", "allow_url_fopen=0", "-d", f"disable_functions={SEALED}"]

ARTICLES = {
    "Sea otter": f"The sea otter floats in kelp. [{TARGET} Otters] and [{OTHER}/ seals]",
    "Café & C++ (100%?)": "An otter of the sea, and no weed. [http://example.org/otters/ x] [[Sea otter]]",
    "Longer": f"[{TARGET}-and-more x] [https://example.org/find?q=a&b=* y] [https://example.org z]",
    "Talk:Sea otter": f"kelp [{TARGET} x]",
    **{f"Pup {n}": "whiskers [https://example.org/pups x]" for n in range(505)},
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **variables):
    with subprocess.Popen(command, env=os.environ | variables) as process:
        try:
            while True:
                assert process.poll() is None, "the server did not start"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("wiki"), free_port()
    variables = {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def maintain(script, *arguments):
        command = [*PHP, f"{MEDIAWIKI}/maintenance/{script}.php", *arguments]
        subprocess.run(command, env=os.environ | variables, check=True)

    maintain(
        "install",
        *("--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", f"--server=http://127.0.0.1:{port}"),
        *("--scriptpath=", "--skins=", "--pass=only-for-this-test", "Otters", "Admin"),
    )
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(
            "$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false; $wgJobRunRate = 0;"
            f"$wgMiserMode = true; $wgCacheDirectory = '{folder}';"
        )
    pages = "".join(
        f"<page><title>{escape(title)}</title><revision><timestamp>2020-01-01T00:00:00Z</timestamp>"
        f"<contributor><username>Admin</username></contributor><text>{escape(text)}</text></revision></page>"
        for title, text in ARTICLES.items()
    )
    (folder / "dump.xml").write_text(f"<mediawiki>{pages}</mediawiki>", encoding="utf-8")
    maintain("importDump", str(folder / "dump.xml"))
    maintain("runJobs", "--quiet")
    with serving([*PHP, "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI], port, **variables) as url:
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
