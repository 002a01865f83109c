"""docs/recipes.md, run as it is written, by a shell, against a small web."""

import csv
import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

from tests.cluster.archives import response
from tests.pdfs import pdf, text
from tests.server import Reply, redirect

RECIPES = (Path(__file__).parents[1] / "docs/recipes.md").read_text().split("\n## ")[1:]
SITE = "http://example.org"  # the recipes' https, which the test's proxy cannot tunnel
SHELL = '<div id="root"></div><script src="/app.js"></script><noscript>Enable JavaScript to run this app.</noscript>'
SEA = "sea otter kelp urchin tide fur dive shellfish coast pup"


def links(*targets):
    return "".join(f'<li><a href="{target}">{target.strip("/")}</a>' for target in targets)


def rows(name):
    with Path(name).open() as file:
        return [list(row.values()) for row in csv.DictReader(file)]


@pytest.fixture
def cook(cli, server):
    """Runs the recipe whose heading has these words, and returns what it printed."""

    def run(words, pages):
        server.pages |= {path if "://" in path else SITE + path: page for path, page in pages.items()}
        (recipe,) = (text for text in RECIPES if words in text.partition("\n")[0])
        environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        printed = ""
        for language, code in re.findall(r"```(\w+)\n(.*?)```", recipe.replace("https:", "http:"), re.DOTALL):
            # Status 1 says that links are broken.
            command = ["bash", "-c", f"trap '[ $? = 1 ] || exit 9' ERR\n{code}\ntrue"]
            command = command if language == "sh" else [sys.executable, "-c", code]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
            printed += done.stdout
        return printed

    return run


def test_broken_links(cook):
    Path("docs").mkdir()
    Path("docs/a.md").write_text(f"[one]({SITE}/old) [two]({SITE}/dead)")
    printed = cook("broken links", {"/": links("/old", "/dead"), "/old": redirect("/new", 301), "/new": "<p>New"})
    assert [row[2:4] for row in rows("findings.csv")] == [[f"{SITE}/old", "moved"], [f"{SITE}/dead", "gone"]]
    assert Path("docs/a.md").read_text() == f"[one]({SITE}/new) [two]({SITE}/dead)"
    assert f"{SITE}/dead" in json.dumps(json.loads(Path("links.json").read_text()))
    assert "::error" not in printed


def test_sitemap(cook):
    listed = ("/good", "/hidden", "/orphan", "/menu", "/dead")
    sitemap = "<urlset>" + "".join(f"<url><loc>{SITE}{path}</loc></url>" for path in listed) + "</urlset>"
    pages = {"/sitemap.xml": sitemap, "/": f"<nav>{links('/menu')}</nav>{links('/good', '/hidden')}", "/good": "<p>A"}
    pages |= {"/hidden": '<meta name=robots content="noindex">', "/orphan": links("/orphan"), "/menu": links("/alias")}
    cook("sitemap", pages | {"/alias": redirect("/good")})
    problems = [("dead", "gone"), ("hidden", "noindex"), ("orphan", "orphan"), ("menu", "weakly linked")]
    assert rows("problems.csv") == [[f"{SITE}/{name}", problem] for name, problem in problems]


def test_an_alias_of_a_linking_page_is_not_a_second_link(cook):
    pages = {"/sitemap.xml": f"<urlset><url><loc>{SITE}/weak</loc></url></urlset>", "/weak": "<p>A"}
    pages |= {"/": links("/hub", "/alias"), "/hub": links("/weak"), "/alias": redirect("/hub")}
    cook("sitemap", pages)
    assert rows("problems.csv") == [[f"{SITE}/weak", "weakly linked"]]


def test_migration(cook):
    book = openpyxl.Workbook()
    given = ["example.org/same", f"{SITE}/old", None, "not a url", f"{SITE}/news/tide-tables", "example.org/same"]
    given.append(f"{SITE}/lost")
    for row in [("Old URL", "Owner"), *((url, "Kim") for url in given)]:
        book.active.append(row)
    book.save("old-urls.xlsx")
    pages = {"/": links("/articles/tide-tables"), "/articles/tide-tables": "<title>Tide tables</title>"}
    cook("migration", pages | {"/same": "<p>Same", "/old": redirect("/same", 301)})
    checked = rows("checked.csv")
    assert [row[0] or None for row in checked] == given
    assert [row[2] for row in checked] == ["alive", "moved", "", "unknown", "gone", "alive", "gone"]
    same = f"{SITE}/same"
    assert [row[4] for row in checked] == [same, same, "", "", f"{SITE}/articles/tide-tables", same, ""]


def test_tables(cook, web):
    table = "<table><tr><th>Item<th>Cost<tr><td>=Roads<td>5</table>"
    fronts = {
        "good": links("/Budget"),
        "app": SHELL,
        "late": links("/budget"),
        "plain": "<p>Hi",
        "pdf": links("/budget"),
    }
    pages = {f"http://{name}.test/": page for name, page in fronts.items()}
    pages |= {"http://good.test/Budget": table, "http://late.test/budget": SHELL}
    pages["http://pdf.test/budget"] = Reply(pdf(text("Budget")), headers={"Content-Type": "application/pdf"})
    web.execute("CREATE TABLE sites(url); CREATE TABLE found(site, url)")  # from an earlier run
    Path("sites.csv").write_text("url\n" + "".join(f"{name}.test\n" for name in (*fronts, "dead")))
    cook("300 sites", pages)
    assert rows("cells.csv") == [["good.test", "1", "1", "Item", "'=Roads"], ["good.test", "1", "1", "Cost", "5"]]
    assert dict(rows("nothing.csv")) == {
        "app.test": "the front page needs JavaScript",
        "late.test": "the linked page needs JavaScript",
        "plain.test": "no such link",
        "pdf.test": "no table in application/pdf",
        "dead.test": "front page: HTTP 404 Not Found",
    }


def test_changes(cook, web, connect):
    home = links("/prices", "/staff")
    old = {"/": home, "/prices": "<p>Ten", "/staff": "<p>Us"}
    date = f"{datetime.now(UTC) - timedelta(days=6, hours=23):%Y-%m-%dT%H:%M:%SZ}"  # a week is never exact
    Path("old.warc").write_bytes(b"".join(response(SITE + path, html, date=date) for path, html in old.items()))
    web.import_archive("old.warc")
    printed = cook("changed", {"/": home, "/prices": "<p>Twelve"})
    assert [row[:2] for row in rows("changes.csv")] == [[f"{SITE}/prices", "text"], [f"{SITE}/staff", "gone"]]
    assert "-Ten\n+Twelve" in printed
    copy = connect(db="copy.db")
    copy.import_archive("evidence.warc.gz")
    assert copy.diff(f"{SITE}/prices").lines[-2:] == ["-Ten", "+Twelve"]


def test_corpus(cook):
    pages = {"/otters": SEA + links("http://kelp.test/", "http://cars.test/"), "http://cars.test/": "<p>Engines"}
    printed = cook("topical corpus", pages | {"http://kelp.test/": f"<p>More {SEA}"})
    assert sorted(pyarrow.parquet.read_table("corpus.parquet")["url"].to_pylist()) == [
        f"{SITE}/otters",
        "http://kelp.test/",
    ]
    assert "('kelp.test', 1)" in printed


def test_pandas(cook, server, web):
    server.pages["http://list.test/"] = f"<h2>Mammals</h2><ul>{links(f'{SITE}/otters', 'http://seals.test/')}"
    web.crawl("list.test")
    printed = cook("pandas", {})
    assert f"http://list.test/,{SITE}/otters,Mammals" in printed
    assert "0,http://seals.test/," in printed


def test_bookmarks(cook):
    marks = "".join(f'<DT><A HREF="{SITE}/{name}">{name}</A>' for name in ("one", "two", "one", "dead", "old"))
    Path("bookmarks.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Sea</H3><DL>{marks}</DL></DL>")
    pages = {
        f"/{name}": f"<p>{name} {SEA.replace(' ', f' {name} ')}{links('/more', '/cars')}"
        for name in ("one", "two", "new")
    }
    cook("bookmarks", pages | {"/old": redirect("/new", 301), "/more": f"<p>{SEA}", "/cars": "<p>Engines"})
    assert re.findall(r'HREF="(.*?)"', Path("clean.html").read_text()) == [
        f"{SITE}/{name}" for name in ("one", "two", "new")
    ]
    assert f"{SITE}/more" in Path("recommended.csv").read_text()
