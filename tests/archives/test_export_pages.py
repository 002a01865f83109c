"""Exports for reading: a folder of Markdown, one file, and JSONL of sections."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import squeal
from squeal.apps.export.ordering import reading_order
from squeal.language.listener import Listener
from tests import pdfs
from tests.server import Reply, redirect

A = "http://a.test/"
PROSE = "The tide comes in twice a day, and the otters follow it up the river to feed on crabs and eels."


def page(title, body=""):
    return f"<title>{title}</title><main><h1>{title}</h1><p>{PROSE}</p>{body}<p>{PROSE}</p></main>"


def linking(*targets):
    links = " and then ".join(f"<a href='{target}'>it</a>" for target in targets)
    return page("Home", f"<p>{PROSE} See {links}, which tell more of the life of the river and its banks.</p>")


def typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})


def files_in(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in found}


def links_in(markdown):
    return re.findall(r'<a href="([^"]*)"', MarkdownIt().enable("table").render(markdown))


def front_matter(text):
    return yaml.safe_load(text.split("\n---\n")[0])


@pytest.fixture
def site(server, cli):
    server.pages.update({A: linking("guide/tides.html#low", "eels"), f"{A}eels": page("Eels")})
    server.pages[f"{A}guide/tides.html"] = page("Tides", f"<h2 id=low>Low water</h2><p>{PROSE} <a href=../>Up</a></p>")
    cli("crawl", A)
    server.log.clear()
    return server.pages


@pytest.mark.parametrize("path", ["out", "out/", "out.v2/", "out.md/"])
def test_a_site_becomes_a_folder_with_front_matter_and_relative_links(cli, site, server, path):
    status, _, said = cli("export", path, "--site", "a.test")
    assert status == 0 and "3 pages" in said and "note" not in said and not server.log
    files = files_in(path)
    assert set(files) == {"index.md", "eels.md", "guide/tides.md"}
    assert links_in(files["index.md"]) == ["guide/tides.md#low", "eels.md"]
    assert links_in(files["guide/tides.md"]) == ["../index.md"]
    assert '## <a id="low"></a>Low water' in files["guide/tides.md"]
    fields = front_matter(files["eels.md"])
    assert (fields["url"], fields["title"], fields["author"], fields["published"]) == (f"{A}eels", "Eels", None, None)
    assert datetime.fromisoformat(fields["fetched"]) <= datetime.now(UTC)
    assert cli("check", "--offline", path)[0] == 0


def test_links_lead_through_redirects_and_other_spellings(cli, server):
    spellings = ["old#x", "d/index.html#x", "d/#x", "d/?utm_source=a#x", "https://www.a.test/%64#x"]
    target = page("Target", f"<p id=x>{PROSE}</p>")
    server.pages.update({A: linking(*spellings), f"{A}old": redirect(f"{A}d/"), f"{A}d/": target})
    server.pages[f"{A}d/index.html"] = target
    cli("crawl", A)
    cli("export", "out")
    files = files_in("out")
    assert set(files) == {"index.md", "d/index.md"}
    assert links_in(files["index.md"]) == ["d/index.md#x"] * 5


def test_spellings_with_different_words_are_both_kept(cli, server):
    server.pages.update({A: linking("d", "d/"), f"{A}d": page("One"), f"{A}d/": page("Two")})
    cli("crawl", A)
    cli("export", "out")
    assert links_in(files_in("out")["index.md"]) == ["d.md", "d/index.md"]


def test_code_images_and_other_links_stay_as_they_are(cli, site):
    code = f"[a]({A}eels) <{A}eels>"
    shown = code.replace("<", "&lt;")
    site[A] = page(
        "Home",
        f"<pre>{shown}</pre><p>{PROSE} <code>{shown}</code> {shown.replace(A, '')} <img src=eels alt=eel> "
        f"<a href=//b.test/>b</a> <a href=unstored>c</a> costs $a or <a href=eels>{A}eels</a> in US$</p>",
    )
    cli("export", "out", "--query", f"VALUES ('{A}'), ('{A}eels')", "--max-age", "0")
    text = files_in("out")["index.md"]
    assert f"```\n{code}\n```" in text and f"`{code}`" in text and f"![eel]({A}eels)" in text
    assert links_in(text) == ["http://b.test/", f"{A}unstored", "eels.md"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<dl><dt id=X><code>mem</code></dt><dd>Its size.</dd></dl>", '<a id="x"></a>`mem`'),
        ("<table><tr><th>a<th>b<tr id=X><td>c<td>d</table>", '| <a id="x"></a>c | d |'),
        ("<ol><li>One<li id=X>Two</ol>", '2. <a id="x"></a>Two'),
        ("<pre>a\n<span id=X>b</span></pre>", '<a id="x"></a>\n\n```\na\nb\n```'),
        ("<a name=X></a><span hidden>no</span><h2>Next</h2>", '## <a id="x"></a>Next'),
        ("<section id=X><h2>X</h2></section>", '## <a id="x"></a>X'),
        ("<h2>X</h2><p id=X>Not the heading.</p>", '<a id="x-1"></a>Not the heading.'),
        ("<p id=X>First.</p><p id=X>Second.</p>", '<a id="x"></a>First.\n\nSecond.'),
    ],
)
def test_a_fragment_leads_to_its_place(cli, server, html, expected):
    server.pages[A] = page("Home", f"<p id=unused>{PROSE} <a href=#X>there</a></p>{html}")
    cli("export", "out", "--query", f"SELECT '{A}'")
    text = files_in("out")["index.md"]
    assert expected in text
    assert links_in(text) == [f"#{name}" for name in re.findall('<a id="(.*?)"', text)]


def test_fragments_outside_the_article(cli, server):
    targets = ["b#head", "b#foot", "b#nowhere", "b#潮", "b#:~:text=tide"]
    body = page("B", f"<p id=潮>{PROSE}</p>")
    server.pages.update({A: linking(*targets), f"{A}b": f"<nav id=head>Menu</nav>{body}<nav id=foot>More</nav>"})
    cli("crawl", A)
    said = cli("export", "out")[2]
    assert links_in(files_in("out")["index.md"]) == ["b.md", f"{A}b#foot", "b.md", "b.md#%E6%BD%AE", "b.md"]
    assert f"({A}b#foot) lead to the Web" in said and f"({A}b#nowhere) lead to the top" in said
    assert cli("check", "--offline", "out")[0] == 0


def test_pdfs_and_plain_text_are_exported_and_the_rest_is_named(cli, server):
    plain = "# not a heading\n```\n  <b>[a](b)"
    server.pages[A] = linking("a.pdf#page=2", "a.txt", "a.png", "lost", "blank")
    server.pages[f"{A}a.pdf"] = typed(pdfs.pdf(pdfs.text("Spring tide"), pdfs.text("Neap tide")), "application/pdf")
    server.pages.update({f"{A}a.txt": typed(plain, "text/plain"), f"{A}a.png": typed(b"\x89PNG\0", "image/png")})
    server.pages[f"{A}blank"] = "<title>Blank</title>"
    query = f"SELECT '{A}' UNION ALL SELECT dest_url FROM link WHERE source_url = '{A}'"
    status, _, said = cli("export", "out", "--query", query)
    files = files_in("out")
    assert status == 0 and set(files) == {"index.md", "a.pdf.md", "a.txt.md"}
    assert links_in(files["index.md"])[:3] == ["a.pdf.md#page-2", "a.txt.md", f"{A}a.png"]
    assert 'Spring tide\n\n<a id="page-2"></a>\n\nNeap tide' in files["a.pdf.md"]
    assert f"````\n{plain}\n````" in files["a.txt.md"]
    for notice in ("3 pages left out", "lost: HTTP 404", "blank: it has no text", "a.png: text cannot be read from"):
        assert notice in said


def test_one_file_has_contents_and_inner_links(cli, site):
    assert cli("export", "out.md")[0] == 0
    text = Path("out.md").read_text()
    assert "- [Home](#page.1)\n- [Tides](#page.2)\n- [Eels](#page.3)\n" in text
    assert [link for link in links_in(text) if A not in link][3:] == ["#page.2.low", "#page.3", "#page.1"]
    assert '<a id="page.2.low"></a>Low water' in text
    assert cli("check", "--offline", "out.md")[0] == 0
    assert cli("export", "out.md", "--query", "SELECT url FROM page ORDER BY title")[0] == 0
    assert "- [Eels](#page.1)\n- [Home](#page.2)" in Path("out.md").read_text()


def test_reading_order_follows_next_links_and_then_menus():
    links = {A: [f"{A}z", f"{A}m"], f"{A}z": [f"{A}y", f"{A}m"], f"{A}y": [], f"{A}m": [], f"{A}b": []}
    assert reading_order(links, dict.fromkeys(links, ())) == [A + name for name in ("", "z", "y", "m", "b")]
    following = dict.fromkeys(links, ()) | {A: [f"{A}b"], f"{A}b": [A]}
    assert reading_order(links, following) == [A + name for name in ("", "b", "z", "y", "m")]


def test_jsonl_has_the_rows_of_section(site, web):
    assert web.export("out.jsonl", site="a.test").counts == {"page": 3, "section": 4}
    records = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert list(records[0]) == ["url", "fragment", "title", "heading", "path", "position", "text", "markdown"]
    assert [tuple(record.values()) for record in records] == web.execute(
        "SELECT url, fragment, title, heading, path, position, s.text, s.markdown "
        "FROM section s JOIN article USING (url) ORDER BY url, position"
    ).fetchall()


@pytest.mark.parametrize(("path", "step"), [("out", "writing 2"), ("out.md", "writing 2"), ("out.jsonl", "reading 2")])
def test_an_interruption_leaves_only_whole_files(site, web, tmp_path, path, step):
    class Interrupting(Listener):
        def status(self, text):
            if text == f"{step} of 3 pages":
                raise KeyboardInterrupt

    (tmp_path / "to").mkdir()
    with pytest.raises(KeyboardInterrupt):
        web.export(f"to/{path}", listener=Interrupting())
    left = files_in("to")
    web.export(f"to/{path}")
    assert not list(Path("to").rglob(".*"))
    assert left == ({"out/index.md": files_in("to")["out/index.md"]} if path == "out" else {})


def test_as_of_and_offline(cli, site, server):
    then = datetime.now(UTC).isoformat()
    site[f"{A}eels"] = page("Congers")
    query = f"SELECT url FROM page WHERE url = '{A}eels'"
    cli("export", "new", "--query", query, "--max-age", "0")
    assert server.requested == [f"{A}eels"]
    cli("export", "old", "--as-of", then)
    assert "# Congers" in files_in("new")["eels.md"] and "# Eels" in files_in("old")["eels.md"]

    query = f"SELECT '{A}eels' UNION SELECT '{A}new'"
    status, _, said = cli("export", "part", "--query", query, "--offline")
    assert status != 0 and "nothing was written" in said and not Path("part").exists()
    cli("export", "part", "--query", query, "--offline", "--allow-partial")
    assert set(files_in("part")) == {"eels.md"}
    assert "new: it is not stored" in cli("export", "part", "--query", f"MSELECT '{A}new'")[2]
    assert server.requested == [f"{A}eels"]


def test_only_an_mselect_that_lists_the_pages_stops_fetching(site, web, server):
    site[f"{A}new"] = page("New")
    query = f"CREATE TEMP TABLE t AS MSELECT url FROM page; SELECT '{A}new'"
    assert web.export("out", query=query).counts == {"page": 1} and server.requested == [f"{A}new"]


def test_the_query_and_its_pages_share_one_budget(site, connect):
    site.update({f"{A}list": linking("one", "two"), f"{A}one": page("One"), f"{A}two": page("Two")})
    with pytest.raises(squeal.PartialAnswer, match="1 page skipped"):
        connect(max_fetches=2).export("out.jsonl", query=f"SELECT dest_url FROM link WHERE source_url = '{A}list'")
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize("named", ["a.test/d/index.html", "b.test"])
def test_a_site_may_be_named_by_its_first_page_or_by_a_redirect(cli, server, named):
    home = linking("eels", "lost", "/outside")
    server.pages.update({f"{A}d/": home, f"{A}d/index.html": home, "http://b.test/": redirect(f"{A}d/")})
    server.pages.update({f"{A}d/eels": page("Eels"), f"{A}outside": page("Outside")})
    cli("crawl", f"{A}d/")
    cli("query", f"SELECT title FROM page WHERE url IN ('b.test', '{A}d/index.html', '{A}outside')")
    said = cli("export", "out", "--site", named)[2]
    assert {front_matter(text)["title"] for text in files_in("out").values()} == {"Home", "Eels"}
    assert "lost: HTTP 404" in said


def test_several_sites_are_exported_together_and_one_without_pages_is_named(cli, site):
    sites = ("--site", f"{A}guide/", "--site", "c.test", "--site", f"{A}eels")
    assert "no page of c.test is stored" in cli("export", "new/out/", *sites)[2]
    assert set(files_in("new/out")) == {"guide/tides.md", "eels.md"}
    said = cli("export", "out.warc", *sites)[2]
    assert "only the last" in said and "1 capture" in said


@pytest.mark.parametrize("path", ["new/out/", "new.md", "new.jsonl"])
def test_an_export_that_writes_nothing_fails(cli, site, path):
    status, _, said = cli("export", path, "--site", "c.test")
    assert status == 2 and "no page of c.test" in said and "was not written" in said and not list(Path().glob("new*"))


def test_a_page_whose_secret_escaped_masking_is_left_out(cli, site):
    site[f"{A}key"] = page("Key", "<p>Your key, which you should keep to yourself, is k7Qz<b>9vXw</b>41Lp.</p>")
    query = f"VALUES ('{A}'), ('{A}key')"
    said = cli("export", "out", "--query", query, "--send-header", "X-Token: k7Qz9vXw41Lp")[2]
    assert set(files_in("out")) == {"index.md"} and "key: it repeats a secret" in said
    assert cli("export", "out", "--query", query, "--offline", "--send-header", "X-Token: ${NOT_SET}")[0] == 0


def test_a_password_in_the_query_is_sent_but_not_written(cli, site, server):
    cli("export", "out", "--query", "SELECT 'http://me:k7Qz9vXw41Lp@a.test/eels'")
    assert "Authorization" in server.log[-1].headers
    assert front_matter(text := files_in("out")["eels.md"])["url"] == "http://me@a.test/eels" and "k7Qz" not in text


def test_a_private_address_is_fetched_only_if_the_query_names_it(connect, server, tmp_path):
    server.pages["/"] = page("Local", f"<a href='http://localhost:{server.port}/inner'>inner</a>")
    server.pages["/inner"] = page("Inner")
    query = f"SELECT '{server.url}' UNION SELECT dest_url FROM link WHERE source_url = '{server.url}'"
    assert connect(proxy=None).export(tmp_path / "out", query=query).counts == {"page": 1}
    assert server.requested == ["/"]


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("out.jsonl", {"query": "SELECT 1, 2"}, "a column named url.*squeal query --format jsonl"),
        ("out.md", {"query": "SELECT 1 AS url; SELECT 2"}, "goes on after its result"),
        ("out.md", {"query": ""}, "no result"),
        ("out", {"query": "SELECT 1", "site": "a.test"}, "not both"),
        ("out", {"latest": True}, "the latest option is for"),
        ("web.db/", {}, "not a folder"),
        ("no/such.md", {}, "there is no folder no"),
        ("out.md", {"query": "SELECT 'Node.js' AS title"}, "if they are addresses, write AS url"),
        ("example.org", {}, "a folder of Markdown"),
    ],
)
def test_a_mistake_is_named(cli, web, path, options, message):
    with pytest.raises(squeal.Error, match=message):
        web.export(path, **options)
