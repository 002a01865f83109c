"""Search for the secret in all that is written, shown or passed on."""

import gzip
import logging
from base64 import b64encode
from urllib.parse import unquote

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from squeal.cli.editor import make_prompt
from squeal.helpers import privacy
from squeal.helpers.peering import messages
from squeal.net import logins
from squeal.net.jar import Cookie
from squeal.peer.sharing import ShareOptions
from tests.logins.harness import BEARER, SECRET, SESSION, everything_in, for_members
from tests.peers.conftest import lab  # noqa: F401
from tests.peers.harness import found, page, post, query
from tests.server import Reply
from tests.workbench.conftest import serve  # noqa: F401

SITE = "http://example.org/"  # a public name, since helpers hear nothing of others anyway
BASIC = b64encode(f"me:{SECRET}".encode()).decode()


@pytest.fixture(params=["flag", "cookies", "section", "login", "password"])
def given(request, server, cookie_file, config):
    """Gives the secret in one way to a site that repeats it. Returns the URL of that site, and the flags."""

    def repeating(status, kind="text/html"):
        def reply(handler):
            echo = handler.headers.get("Authorization") or handler.headers.get("Cookie")
            headers = {"X-Echo": echo, "Content-Type": kind, "Set-Cookie": f"session={SECRET}"}
            return Reply(f"<title>Otters {echo}</title><a href='/bad?t={echo}'>{echo}</a>", status, headers)

        return reply

    way = request.param
    server.pages.update({SITE: repeating(200), f"{SITE}bad": repeating(400, "text/plain")})
    config(f'[sites."example.org"]\nheaders = "{BEARER}"' if way == "section" else "")
    if way == "login":
        logins.save(logins.Login(SITE, [Cookie("session", SECRET, "example.org")], {}))
    flags = {
        "flag": ["--send-header", BEARER],
        "cookies": ["--cookies", cookie_file(SESSION.replace("a.test", "example.org"))],
    }
    return SITE.replace("//", f"//me:{SECRET}@") if way == "password" else SITE, flags.get(way, [])


def has_secret(text):
    return SECRET in str(text) or BASIC in str(text)


def test_no_secret_is_in_the_store_an_export_or_a_log(cli, given, tmp_path, caplog):
    parquet = pytest.importorskip("pyarrow.parquet")
    caplog.set_level(logging.DEBUG)
    url, flags = given
    said = [cli("crawl", url, *flags)]
    said += [cli("query", "SELECT * FROM page", *flags), cli("search", "otters", *flags), cli("store", "info", *flags)]
    said += [cli("export", f"out.{kind}", *flags) for kind in ("warc.gz", "graphml", "gexf", "lake")]
    said += [cli("export", "out.parquet", "--table", "page", *flags)]
    said += [cli("export", f"pages{kind}", "--query", f"SELECT '{url}'", *flags) for kind in ("/", ".md", ".jsonl")]
    assert [status for status, _, _ in said] == [0] * 12
    assert "kept as asterisks" in said[0][2]

    tables = [tmp_path / "out.parquet", *(tmp_path / "out.lake").rglob("*.parquet")]
    places = {
        "store": everything_in(tmp_path / "web.db"),
        "warc": gzip.decompress((tmp_path / "out.warc.gz").read_bytes()),
        "graphs": (tmp_path / "out.graphml").read_bytes() + (tmp_path / "out.gexf").read_bytes(),
        "parquet": repr([parquet.read_table(path).to_pylist() for path in tables]).encode(),
        "markdown": (tmp_path / "pages/index.md").read_bytes() + (tmp_path / "pages.md").read_bytes(),
        "sections": (tmp_path / "pages.jsonl").read_bytes(),
        "output": f"{said}{caplog.text}".encode(),
    }
    for name, contents in places.items():
        assert b"Otters" in contents, name
        assert not has_secret(contents), name


def test_no_secret_is_in_the_workbenchs_answers_or_the_write_ahead_log(serve, given, tmp_path):  # noqa: F811
    url, flags = given
    bench = serve(*flags)
    page = bench.call("query", sql=f"SELECT * FROM page WHERE url = '{url}' AND final_url NOTNULL")
    answers = [page, bench.json("GET", "about"), bench.call("search", words="otters")]
    answers += [bench.call(name, url=url) for name in ("crawl", "check", "views/page", "views/site")]
    answers += [bench.request("GET", f"/api/tasks/{page['id']}/download")[2]]
    assert "Otters" in str(answers[-1])
    assert [answer for answer in answers if has_secret(answer)] == []
    assert b"Otters" in (tmp_path / "web.db-wal").read_bytes()
    assert not has_secret(everything_in(tmp_path / "web.db"))


def test_helpers_are_sent_no_secret_and_no_words_of_a_private_page(cli, server, given):
    url, flags = given
    server.pages["http://example.net/"] = "<title>Seals in public</title>"
    server.pages["http://helper.test/search"] = Reply('{"results": []}')
    helpers = ["--helpers", "searxng,wayback,hackernews"]
    helpers += [part for name in helpers[1].split(",") for part in (f"--{name}-url", "http://helper.test")]
    cli("similar", "http://example.net/", *helpers)
    cli("similar", url, *flags, *helpers)
    server.pages[SITE] = Reply("", 404)
    cli("moved", url, "--max-age", "0", *flags, *helpers)
    sent = unquote(str([(one.target, one.headers) for one in server.log if "helper.test" in one.target]))
    assert "Seals" in sent and "Otters" not in sent and not has_secret(sent)


def test_the_shells_history_has_no_password(web, tmp_path):
    statement = f"SELECT title FROM page WHERE url IN ('https://me:{SECRET}@a.test/', 'http://a.test:81/@x');"
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        make_prompt(web).history.append_string(statement)
    assert statement.replace(f":{SECRET}", "") in (tmp_path / "web.db-history").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--send-header", f"Bearer {SECRET}"],
        ["--send-header", SECRET],
        ["--send-header", f"Bad Name: {SECRET}"],
        ["--send-header", f"X-A: {SECRET}\0"],
        ["--send-header", "Authorization:", "Bearer", SECRET],
        ["-H", BEARER],
        ["--cookie", f"session={SECRET}"],
        ["--cookies", f"session={SECRET}"],
        ["--cookies", "damaged.txt"],
        ["--cookies", "cookies.json"],
    ],
    ids=range(10),
)
def test_an_error_does_not_quote_the_secret(cli, tmp_path, arguments):
    (tmp_path / "damaged.txt").write_text(f"a.test\tsession\t{SECRET}")
    (tmp_path / "cookies.json").write_text(f'[{{"name": "session", "value": "{SECRET}"}}]')
    status, out, err = cli("crawl", "http://a.test/", *arguments)
    assert status == 2 and SECRET not in out + err


def test_settings_do_not_show_a_secret(connect):
    web = connect(send_header=BEARER, sites={"a.test": {"headers": BEARER, "cookies": {"session": SECRET}}})
    shown = web._perform(lambda context: repr((context.job, context.job.credentials.at("http://a.test/"))))
    assert "a.test" in shown and SECRET not in shown


def test_peers_hear_nothing_of_a_page_that_took_credentials(lab, connect, server, tmp_path):  # noqa: F811
    site, target = "http://example.org/", "http://example.net/"
    private = page("Otter plans", "otter merger", (target, "merger"), (f"{site}open", "merger"))
    server.pages[f"{site}open"] = page("Otter", "otter facts", (target, "facts"))
    server.pages[f"{site}private"] = for_members(private)
    server.pages[f"{site}both"] = for_members(private, page("Otter", "otter teaser"))
    anyone, member = (connect(db=tmp_path / "ana.db", send_header=header) for header in (None, BEARER))
    for web, path in ((anyone, "open"), (member, "private"), (member, "both"), (anyone, "both"), (anyone, "private")):
        web.execute("SELECT * FROM link WHERE source_url = ?", [site + path]).fetchall()

    address = lab.peer("ana", ShareOptions(sites=(site,), crawls=True), send_header=BEARER)
    assert found(address, "search", "otter") == [f"{site}both", f"{site}open"]
    assert found(address, "search", "merger") == found(address, "backlinks", f"{site}open") == []
    assert found(address, "backlinks", target) == [f"{site}open"]
    for asked in (query("search", "otter"), query("backlinks", target)):
        _, answer = post(address, messages.write_query(asked))
        assert b"facts" in answer and b"merger" not in answer and SECRET.encode() not in answer
    assert [privacy.may_quote(anyone._store, site + path) for path in ("open", "private")] == [True, False]
