"""The rules for files that no generator builds, and how findings are shown."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from squeal.apps.check.generators import GENERATORS
from tests.rot.trees import verdicts, write
from tests.server import Reply, redirect

A = "http://a.test"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def links(*references):
    return "\n".join(f"[x]({reference})" for reference in references)


def anchors(*references):
    return "\n".join(f'<a href="{reference}">x</a>' for reference in references)


@pytest.mark.parametrize("given", [".", "docs", "docs/a.md"])
def test_an_absolute_path_starts_at_the_top_of_the_repository(web, given):
    page = links("/docs/x.md#tides", "/docs/no.md", "/no.png", "/pricing", "../../../issues/3", "../../../../other")
    write({".git/HEAD": "", "docs/x.md": "# Tides", "docs/a.md": page})
    result = web.check(given)
    assert verdicts(result) == {
        "/docs/no.md": "missing_file",
        "/no.png": "missing_file",
        "/pricing": "unknown",
        "../../../../other": "unknown",
    }
    assert result.generators == ["GitHub"]


def test_githubs_anchors(web):
    page = '# A: b & `c`\n# A: b & `c`\n<h2 align="center">In HTML</h2>\n\n'
    page += '## [Linked][l]\n<a name="Up"></a>\n\n[l]: #up\n\n'
    write({"a.md": page + links("#a-b--c", "#a-b--c-1", "#a-b--c-2", "#in-html", "#linked", "#readme", "#L1C2-L3C4")})
    assert verdicts(web.check(".")) == {"#a-b--c-2": "missing_fragment"}


def test_an_undefined_label_is_reported_but_subscripts_are_not(web):
    write(
        {
            "a.md": "See [text][nope], [Alone][] and [this][Is  Defined].\n\n"
            "a[i][j], rows[first][last], f(x)[one][two], [1][2], [a-z][0-9], `[code][x]`, \\[not][one], [note][^1]\n\n"
            "[is defined]: a.md"
        }
    )
    assert verdicts(web.check(".")) == {"[nope]": "undefined_label", "[Alone]": "undefined_label"}


@pytest.mark.parametrize("home", ["Home.md", "notes.md"])
def test_a_wiki(web, home):
    page = "[[tide tables]] [[words|Tide Tables]] [[Tide Tables#Neap tides|words]] [[Missing page]] `[[code]]`"
    write({home: page, "Tide-Tables.md": "# Neap tides"})
    assert verdicts(web.check(".")) == {"Missing page": "missing_file"}


def test_double_brackets_outside_a_wiki_may_be_no_link(web):
    write({"README.md": "Each [[bin]] table names a program. [x](README.md)"})
    assert verdicts(result := web.check(".")) == {"bin": "unknown"}
    assert result.skipped == 0


def test_what_an_unknown_generator_may_explain(web):
    write({"README.md": links("guide", "guide.html", "no.md"), "guide.md": ""})
    assert set(verdicts(web.check(".")).values()) == {"missing_file"}
    write({".vitepress/config.js": ""})
    assert verdicts(web.check(".")) == {"guide": "unknown", "guide.html": "unknown", "no.md": "missing_file"}


def test_case_matters_even_on_a_disk_that_ignores_it(web, monkeypatch):
    write({"a.md": links("readme.md", "README.MD", "Docs/b.md"), "README.MD": "", "docs/b.md": ""})
    everything = {str(path).lower() for path in Path.cwd().rglob("*")}
    exists = os.path.exists
    monkeypatch.setattr(os.path, "exists", lambda path: str(path).lower() in everything or exists(path))
    assert verdicts(web.check(".")) == {"readme.md": "missing_file", "Docs/b.md": "missing_file"}


def test_a_built_site_is_read_as_a_host_serves_it(web):
    index = anchors("about#team", "about#no", "about/", "old.html#team", "shop/1", "/cdn-cgi/l/email-protection#a1")
    stub = '<meta http-equiv="refresh" content="0; URL=\'about.html\'">'
    write({"index.html": index, "about.html": "<p id=team>", "old.html": stub, "_redirects": "/shop/:id /about 301"})
    assert verdicts(web.check(".")) == {"about#no": "missing_fragment", "about/": "missing_file"}


@pytest.mark.parametrize("base", ["/", "/en/stable/"])
def test_a_built_site_shows_where_it_is_served(web, base):
    page = anchors(*(base + path for path in ("a.html", "guide/", "guide/b", "guide/no.html")), "/blog/")
    write({"site/a.html": page, "site/guide/index.html": "", "site/guide/b.html": ""})
    assert verdicts(web.check("site")) == {f"{base}guide/no.html": "missing_file", "/blog/": "unknown"}


def test_a_site_may_be_published_beside_another(web):
    write({"book/index.html": anchors("../std/index.html", "../no.html", "sub/no.html")})
    expected = {"../std/index.html": "unknown", "../no.html": "missing_file", "sub/no.html": "missing_file"}
    assert verdicts(web.check("book")) == expected


_HEAD = """<link rel=canonical href=c.html><link rel=alternate hreflang=fr href=fr.html>
<meta property="og:image" content="og.png"><link rel=stylesheet href=css/a.css>
<style>/* url(comment.png) */
p { background: url( 'style.png' ); fill: url(#part); content: "url(text.png)" }</style>
<p style="background: url(&quot;inline.png&quot;)">"""
_SHEETS = {"css/a.css": '@import "b.css";', "css/b.css": "a { b: url(data:,x) }\np { background: url(../sheet.png) }"}
_LINES = {"c.html": 1, "fr.html": 1, "og.png": 2, "style.png": 4, "inline.png": 5, "sheet.png": 2}


@pytest.mark.parametrize("fix", [False, True])
def test_metadata_and_styles_in_files(web, fix):
    write({"index.html": _HEAD, **_SHEETS, "unused.css": "a { b: url(~package/x.png) }"})
    assert {Path(each.link).name: each.line for each in web.check(".", fix=fix).failures} == _LINES


def test_metadata_and_styles_on_a_site(web, server):
    server.pages[f"{A}/"] = _HEAD + anchors("/cdn-cgi/l/email-protection#a1")
    server.pages |= {f"{A}/{name}": Reply(css, headers={"Content-Type": "text/css"}) for name, css in _SHEETS.items()}
    assert {Path(each.link).name: each.line for each in web.check(f"{A}/").failures} == _LINES


def test_the_canonical_url_of_a_new_page_need_not_be_on_the_web_yet(web, server):
    write({name: f'<link rel=canonical href="{A}/v2/{name}">' for name in ("a.html", "b.html")})
    assert (web.check(".").findings, server.log) == ([], [])


@pytest.mark.parametrize(
    ("landing", "count", "verdict"),
    [
        ("<title>Thank you</title>We have closed.", 1, "soft_404"),
        ("<title>Adieu</title>Merci pour tout.", 4, "soft_404"),
        ("<title>Adieu</title>Merci pour tout.", 2, "moved"),
        ("<title>Animals</title>The otter, the seal, the whale and the eel.", 4, "moved"),
    ],
)
def test_redirects_to_one_farewell_page_are_dead(web, server, landing, count, verdict):
    old = [f"{A}/{name}.html" for name in ("otter", "seal", "whale", "eel")[:count]]
    server.pages |= dict.fromkeys(old, redirect("/notice", 301)) | {f"{A}/notice": landing}
    write({"a.md": links(*old)})
    assert verdicts(web.check(".")) == dict.fromkeys(old, verdict)


def test_findings_are_grouped_by_cause(cli):
    write({f"site/{number}/a.html": anchors("../legal.html", f"/app/{number}") for number in range(5)})
    status, out, err = cli("check", "site", "--format", "grouped")
    assert status == 1
    assert out.splitlines() == [
        "unknown: 5 links: an absolute path can be checked only with --root",
        "    such as site/0/a.html:2: /app/0",
        "site/0/a.html:1: missing_file: ../legal.html (no such file)",
        "    5 links in all: also at site/1/a.html:1, site/2/a.html:1, site/3/a.html:1 and 1 more",
    ]
    assert err.startswith("10 links in 5 files: 5 failing, 5 missing_file, 5 unknown")
    assert len(cli("check", "site")[1].splitlines()) == 11


def test_only_the_generators_whose_configuration_is_seen_are_imported(tmp_path):
    write({".git/HEAD": "", "index.html": "<a href=book/>", "book/book.toml": "", "book/src/SUMMARY.md": ""})
    program = "import squeal, sys; squeal.connect('s.db', offline=True).check(['.']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert [name for name in GENERATORS if f"squeal.apps.check.generators.{name}" in loaded.stdout.split()] == [
        "mdbook"
    ]


@pytest.mark.parametrize(("link", "is_noted"), [(f"{A}/x", True), ("mailto:a@a.test", False), (f"{A}/ignored", False)])
def test_offline_is_mentioned_only_if_it_left_a_link_unchecked(cli, link, is_noted):
    write({"a.md": links("a.md", link)})
    status, _, errors = cli("check", "a.md", "--offline", "--ignore", "ignored")
    assert (status, "offline, links" in errors) == (0, is_noted)
