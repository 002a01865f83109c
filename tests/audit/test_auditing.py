"""The audit as a command: its crawl, its limits, the user's rules, and its history."""

import csv
import inspect
import io
import json
import re
import socket
import ssl
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import apsw
import pytest
import trustme
import turbohtml

import squeal
from tests.audit.sites import PNG, SITE, found, page, serve, sitemap, translations
from tests.server import Reply, Server, redirect
from tests.test_docs import blocks

BROKEN = {"": page("home", "a"), "a": page("a", "gone")}
WITH_ORPHAN = {"": page("home", "a"), "a": page("a", "b"), "b": page("b"), "c": page("c"), "sitemap.xml": sitemap("c")}


def write_rule(name, text):
    Path("rules").mkdir(exist_ok=True)
    Path("rules", f"{name}.sql").write_text(text)


def test_rows_and_exit_status(server, cli):
    serve(server, BROKEN)
    status, out, err = cli("audit", SITE, "--format", "json")
    detail = "links to http://a.test/gone: HTTP 404 Not Found"
    assert json.loads(out) == [{"rule": "broken_link", "url": SITE + "a", "severity": "error", "detail": detail}]
    assert status == 1 and "2 pages, 19 rules: 1 error, 0 warnings, 0 notices" in err
    assert cli("audit", SITE, "--fail-on", "never")[0] == 0
    assert cli("audit", SITE, "--skip", "broken_link")[:2] == (0, "rule,url,severity,detail\n")
    serve(server, {"a": page("a").replace("h1", "h2")})
    assert [cli("audit", SITE, *flags)[0] for flags in ([], ["--fail-on", "warning"])] == [0, 1]


def test_each_address_is_requested_once_and_other_sites_only_if_wanted(server, web):
    head = translations(fr="http://b.test/fr") + "<link rel=canonical href=//c.test/x>"
    links = ("a", "http://d.test/", "skip/me")
    serve(server, {"": page("home", *links, head=head, body="<img alt=x src=//e.test/i.png>"), "a": redirect("b")})
    serve(server, {"b": page("b", "/")})
    audit = web.audit(SITE, external=False, exclude="skip/")
    assert {url.split("/")[2] for url in server.requested} == {"a.test"} and audit.findings == []
    assert "4 URLs not checked (on other sites)" in " ".join(audit.notices)
    assert SITE + "skip/me" not in server.requested
    server.log.clear()
    assert found(web.audit(SITE, exclude="skip/")) == [
        (rule, "") for rule in ("broken_canonical", "broken_image", "broken_link", "hreflang_mismatch")
    ]
    assert set(Counter(server.requested).values()) == {1}


def test_mixed_content(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with Server({"/i.png": PNG}) as plain, Server(tls=context) as secure:
        image = f"<img alt=x src={plain.url}/i.png>"
        secure.pages.update({"/": page("home", "a", f"{plain.url}/i.png"), "/a": page("a", body=image)})
        with squeal.connect(tmp_path / "web.db", delay=0) as web:
            assert found(web.audit(secure.url)) == [("mixed_content", f"{secure.url}/a")]


def test_a_crawl_that_is_cut_short_runs_no_rule_that_needs_the_whole_site(server, cli):
    serve(server, WITH_ORPHAN)
    for flags in (["--max-pages", 3], ["--offline"], ["--max-fetches", 3]):
        status, out, err = cli("audit", SITE, *flags)
        assert (status, "orphan_page" in out) == (3, False)
        assert "incomplete crawl would make them wrong: orphan_page, deep_page" in err
    assert "orphan_page" in cli("audit", SITE)[1]


def test_an_endless_site_ends_at_the_page_limit(server, web):
    assert inspect.signature(web.audit).parameters["max_pages"].default == 20_000
    serve(server, {str(day or ""): page(f"day {day}", str(day + 1)) for day in range(30)})
    audit = web.audit(SITE, max_pages=9)
    assert audit.partial == ["the crawl is incomplete: the site has more than 9 pages (raise max-pages)"]
    assert (audit.pages, audit.findings) == (9, [])


def test_the_lower_of_two_limits_counts_and_is_named(server, cli):
    serve(server, WITH_ORPHAN)
    assert "more than 2 pages (raise max-fetches)" in cli("audit", SITE, "--max-pages", 3, "--max-fetches", 2)[2]
    assert "more than 2 pages (raise max-pages)" in cli("audit", SITE, "--max-pages", 2, "--max-fetches", 9)[2]


def test_a_page_that_could_not_be_read_casts_doubt_on_orphans(server, web):
    serve(server, WITH_ORPHAN | {"b": Reply("No", 403)})
    audit = web.audit(SITE)
    assert audit.findings[0].detail == "no other page links to it (unless a page that was not read links to it)"
    assert any(notice.startswith("orphan_page may be wrong") and SITE + "b" in notice for notice in audit.notices)


def index_of(*files):
    entries = "".join(f"<sitemap><loc>{SITE}{file}</loc></sitemap>" for file in files)
    return f"<sitemapindex>{entries}</sitemapindex>"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "cannot be found (http://a.test/sitemap.xml: HTTP 404"),
        ({"sitemap.xml": "<html>Hello"}, "this is an HTML page, not a sitemap"),
        ({"sitemap.xml": index_of("1.xml", "2.xml"), "1.xml": sitemap("")}, "may be missed (http://a.test/2.xml: HTTP"),
        ({"sitemap.xml": sitemap("a.test/", "b.test/", site="http://")}, "out of scope: http://b.test/"),
    ],
)
def test_what_a_sitemap_hides_is_told(server, web, connect, files, words):
    serve(server, {"": page("home")} | files)
    for connection in (web, connect(offline=True)):
        (notice,) = connection.audit(SITE).notices
        assert words in notice


def test_an_address_with_a_finding_is_not_also_called_unjudged(server, web):
    serve(server, {"": page("home", "a"), "a": redirect("a"), "sitemap.xml": sitemap("")})
    assert web.audit(SITE).notices == []
    assert "unknown, so not called broken: http://a.test/a" in web.audit(SITE, skip="redirect_loop").notices[0]


def test_tables_of_the_users_with_built_in_names(server, web):
    serve(server, BROKEN)
    web.execute("CREATE TABLE finding (mine)")
    web.execute("CREATE TABLE hreflang (url, lang, alternate_url)")
    with pytest.raises(squeal.ProgrammingError, match=r"hreflang_mismatch.*your own hreflang hides"):
        web.audit(SITE)
    assert server.log == []
    write_rule("mine", "SELECT url FROM hreflang")
    assert found(web.audit(SITE, skip="hreflang_mismatch", rules="rules")) == [("broken_link", "a")]


def test_changes_since_the_last_audit(server, web, connect):
    serve(server, {"": page("home", "a"), "a": page("a", "1", "2", "http://b.test/")})
    first, then = web.audit(SITE), datetime.now(UTC)
    serve(server, {"a": page("a", "2", "3", "http://b.test/"), "2": Reply("", 410)})
    second = web.audit(SITE, external=False)
    assert [(each.target, each.change) for each in second.fixed] == [(SITE + "1", "fixed")]
    latest = "SELECT target, change FROM finding WHERE audited_at = (SELECT max(audited_at) FROM finding) ORDER BY 1"
    changes = [(SITE + "1", "fixed"), (SITE + "2", "same"), (SITE + "3", "new"), ("http://b.test/", "unchecked")]
    assert web.execute(latest).fetchall() == changes
    assert connect(as_of=then).audit(SITE).rows == first.rows
    assert web.execute(latest).fetchall() == changes
    assert web.audit(SITE, only="missing_h1").fixed == []
    assert {each.change for each in web.audit(SITE).findings} == {"same"}
    web.forget("a.test")
    assert web.execute("SELECT * FROM finding").fetchall() == []


def test_an_orphan_is_not_fixed_by_a_sitemap_that_fails(server, web):
    serve(server, WITH_ORPHAN)
    assert found(web.audit(SITE)) == [("orphan_page", "c")]
    serve(server, {"sitemap.xml": Reply("No", 403)})
    assert web.audit(SITE).fixed == []
    serve(server, {"sitemap.xml": sitemap("a")})
    assert [finding.url for finding in web.audit(SITE).fixed] == [SITE + "c"]


def test_an_outage_hides_nothing_from_an_offline_audit(server, connect):
    serve(server, BROKEN)
    rows = connect().audit(SITE).rows
    with socket.socket() as deaf, pytest.raises(squeal.DataError, match="cannot audit"):
        deaf.bind(("127.0.0.1", 0))
        connect(proxy=f"http://127.0.0.1:{deaf.getsockname()[1]}").audit(SITE)
    assert connect(offline=True).audit(SITE).rows == rows


def test_pages_that_were_stored_without_their_markup(server, web, connect, tmp_path):
    serve(server, {"": page("home", body="<img src=i.png>")})
    web.crawl(SITE)
    with closing(apsw.Connection(str(tmp_path / "web.db"))) as store:
        store.execute("DELETE FROM squeal_markup")
    assert found(connect(offline=True).audit(SITE)) == [("missing_alt", "")]


def test_a_printed_rule_runs_as_a_query(server, cli):
    serve(server, BROKEN)
    cli("audit", SITE)
    assert cli("query", cli("audit", SITE, "--sql")[1], "--offline")[1].count("links to http://a.test/gone") == 1
    assert SITE + "a," in cli("query", cli("audit", "--sql", "--only", "broken_link")[1], "-p", SITE)[1]


def test_rules_are_copied_edited_and_added(server, cli):
    serve(server, WITH_ORPHAN)
    cli("audit", "--copy-rules", "rules", "--only", "deep_page")
    write_rule("deep_page", Path("rules/deep_page.sql").read_text().replace("> 3", "> 1"))
    assert "1 there already" in cli("audit", "--copy-rules", "rules", "--only", "deep_page,missing_h1")[2]
    write_rule("named_a", "\ufeff-- It is a.\r\nselect URL from site_page where site = :site and title = 'a'; -- end")
    assert "named_a,warning,It is a." in cli("audit", "--list-rules", "--rules", "rules")[1]
    rows = list(csv.reader(io.StringIO(cli("audit", SITE, "--rules", "rules", "--skip", "orphan_page")[1])))
    assert rows[1:] == [
        ["named_a", SITE + "a", "warning", "It is a."],
        ["deep_page", SITE + "b", "notice", "2 clicks from the start page"],
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "one SELECT"),
        ("DROP TABLE x", "one SELECT"),
        ("SELECT 1 AS url; SELECT 2", "one SELECT"),
        ("WITH x AS (SELECT 1) DELETE FROM kept RETURNING url", "must not write"),
        ("SELECT 1 AS page", "needs a column named url"),
        ("SELECT url FROM site_page WHERE site = :start", "only parameter is :site"),
        ("SELECT url, titel FROM site_page WHERE site = :site", "titel"),
        ("-- severity: fatal\nSELECT 1 AS url", "not 'fatal'"),
    ],
)
def test_a_wrong_rule_is_refused_before_the_crawl(server, cli, text, words):
    cli("query", "CREATE TABLE kept (url)")
    write_rule("mine", text)
    status, _, err = cli("audit", SITE, "--rules", "rules")
    assert (status, server.log) == (2, []) and "mine" in err and words in err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--skip", "deep"], "deep_page"),
        (["--rules", "none"], "no such file"),
        (["--report", "no/a.html"], "no/a.html"),
    ],
)
def test_a_wrong_option_is_refused_before_the_crawl(server, cli, flags, words):
    status, _, err = cli("audit", SITE, *flags)
    assert (status, server.log) == (2, []) and words in err


def test_the_report_shows_changes_and_keeps_hostile_text_as_text(server, cli):
    title = "</td><script>alert(1)</script><img src=x onerror=alert(1)>"
    serve(server, BROKEN)
    cli("audit", SITE)
    hostile = page("x", "a").replace("<title>x", f"<title>{title}")
    serve(server, {"": hostile, "a": hostile.replace("care", "more care")})
    write_rule("<b>", "-- <i>\nSELECT 'javascript:alert(1)' AS url, '<svg onload=x>' AS detail")
    cli("audit", SITE, "--report", "report.html", "--rules", "rules")
    tree = turbohtml.parse(Path("report.html").read_text())
    assert not tree.select("script, img, link, iframe, i, [onload], [src]")
    assert all(link.attr("href").startswith(SITE) for link in tree.select("a"))
    text = tree.select_one("main").text
    assert title in text and re.search("3 new.*1 fixed.*broken_link", text, re.DOTALL)
    assert len(tree.select("figure svg")) == 4


def test_the_report_has_one_row_for_a_fault_on_many_pages(server, web, tmp_path):
    serve(server, {"": page("home", *"abcd"), **{name: page(name, "gone") for name in "abcd"}})
    assert len(web.audit(SITE, report=tmp_path / "report.html").findings) == 4
    (row,) = turbohtml.parse((tmp_path / "report.html").read_text()).select("tr")
    assert (row.select_one("summary").text, len(row.select("a"))) == ("4 pages", 4)


def test_the_manuals_examples(server, cli):
    words = " ".join(f"word{number}" for number in range(200))
    serve(server, {"": page("home", "a", "b", "gone"), "a": page("a", body=words), "b": page("b" * 61, body=words)})
    *rules, query = blocks("auditing.md", "sql")
    for number, rule in enumerate(rules):
        write_rule(f"mine{number}", rule)
    out = cli("audit", SITE, "--rules", "rules")[1]
    assert all(f"mine{number}," in out for number in range(len(rules)))
    assert "broken_link" in cli("query", query)[1]
    listed = [row["rule"] for row in csv.DictReader(io.StringIO(cli("audit", "--list-rules")[1]))]
    manual = (Path(__file__).parents[2] / "docs" / "auditing.md").read_text()
    assert sorted(re.findall(r"^\| `(\w+)` \| (?:error|warning|notice)", manual, re.MULTILINE)) == sorted(listed)


def test_a_report_defines_each_colour_that_it_uses(server, web, tmp_path):
    serve(server, BROKEN)
    web.audit(SITE, report=tmp_path / "audit.html")
    report = (tmp_path / "audit.html").read_text()
    used = set(re.findall(r"var\((--[\w-]+)\)", report))
    assert used and used <= set(re.findall(r"(--[\w-]+):", report))
