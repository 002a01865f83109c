"""Links that the files alone cannot settle are `unknown`, and a repair that may be wrong is not made."""

import json

import pytest

from tests.rot.trees import verdicts, write

BOOK = {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": ""}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def checked(web, files):
    write(files)
    result = web.check(".", fix=True)
    return verdicts(result), result.patch.decode()


@pytest.mark.parametrize(
    "sign", ['{% extends "a" %}', "{%- block a %}", '<link href="%PUBLIC_URL%/a">', "<%= a %>", '{{ define "a" }}']
)
def test_a_template_is_not_a_built_page(web, sign):
    found, patch = checked(web, {"page.html": f'{sign}<img src="logo.png"><a href="#x">', "static/logo.png": ""})
    assert (found["logo.png"], set(found.values()), patch) == ("unknown", {"unknown"}, "")


@pytest.mark.parametrize("text", ["<code>{% block a %}</code>", '<a href="https://a.test/?q=%EF%BB%BF">'])
def test_a_page_that_only_resembles_a_template_is_checked(connect, text):
    assert checked(connect(offline=True), {"a.html": f'{text}<img src="no.png">'})[0] == {"no.png": "missing_file"}


def test_the_input_of_a_bundler(web):
    page = '<script src="/src/a.ts"></script><link rel=stylesheet href="/src/a.css"><img src="/a.svg"><a href="#b">'
    sources = {"package.json": "{}", "src/a.ts": "", "src/a.css": "p { b: url(/a.svg) }", "public/a.svg": ""}
    assert checked(web, {"index.html": page, **sources}) == ({"/a.svg": "unknown", "#b": "unknown"}, "")


@pytest.mark.parametrize("config", [".config/mkdocs.yml", "astro.config.mjs"])
def test_under_an_unknown_generator_nothing_is_repaired(connect, config):
    page = '[Thing][pkg.Thing] <img src="../img/x.png"> [b](b.md)'
    write({config: "", "docs/a.md": page, "docs/img/x.png": "", "docs/sub/b.md": ""})
    result = connect().check(".", fix=True, generator="github")
    assert verdicts(result) == {"[pkg.Thing]": "unknown", "../img/x.png": "unknown", "b.md": "missing_file"}
    assert result.patch == b""


@pytest.mark.parametrize(
    ("link", "file"),
    [
        ("github.com/other/project", "README.md"),
        ("other/project", "README.md"),
        ("www.example.org/CONTRIBUTING.md", "CONTRIBUTING.md"),
        ("other/blob/main/LICENSE", "LICENSE"),
        ("../sibling/guide/install.md#linux", "guide/install.md"),
        ("server/install.md#linux", "client/install.md"),
        ("docs/api.md", "docs/v1/api.md"),
        ("docs/api.md", "docs/fr/api.md"),
        ("docs/index.html", "docs/README.md"),
    ],
)
def test_a_namesake_that_may_be_another_file(web, link, file):
    assert checked(web, {"a.md": f"[x]({link})", file: "# Linux"}) == ({link: "missing_file"}, "")


@pytest.mark.parametrize("front_matter", ["", "---\ntitle: A\n---\n"])
@pytest.mark.parametrize(
    ("old", "new"), [("docs/b.md", "docs/guide/b.md"), ("docs/b.md", "b.md"), ("one/b.md#neap-tides", "two/b.md")]
)
def test_a_file_that_plainly_moved(web, front_matter, old, new):
    assert f"+[x]({new}" in checked(web, {"a.md": f"{front_matter}[x]({old})", new: "# Neap tides"})[1]


def test_what_git_ignores_may_be_built(web):
    files = {".gitignore": "htmlcov/\napi.md", "a.md": "[a](htmlcov/index.html) [b](api.md) [c](no.md)"}
    assert checked(web, files)[0] == {"htmlcov/index.html": "unknown", "api.md": "unknown", "no.md": "missing_file"}


def test_markdown_beside_a_book_may_be_written_for_its_site(web):
    beside = {"old/README.md": "[a](index.html) [b](no.md)", "old/b.md": "![x](img/x.png)", "README.md": "![](no.png)"}
    expected = {"index.html": "unknown", "img/x.png": "unknown", "no.md": "missing_file", "no.png": "missing_file"}
    assert checked(web, {**BOOK, **beside, "src/img/x.png": ""}) == (expected, "")


def test_a_copy_of_a_chapter_keeps_its_paths(web):
    files = {**BOOK, "src/img/x.png": "", "print/a.md": '<img src="img/x.png"> ![](img/no.png)'}
    assert checked(web, files) == ({"img/x.png": "unknown", "img/no.png": "missing_file"}, "")


@pytest.mark.parametrize(("files", "page"), [({}, "a.md"), (BOOK, "src/a.md")])
def test_brackets_that_may_be_prose(web, files, page):
    prose = ["[tab][tab]", "[Ctrl][C]", "[Shift][Enter]", "[PATCH][v2]", "[row][col]", "[t][nope]"]
    text = " ".join([*prose, "[text][nope] [docs][1] [t][ok]\n\n[ok]: a.md"])
    expected = dict.fromkeys(prose, "unknown") | {"[nope]": "undefined_label", "[1]": "undefined_label"}
    assert checked(web, {**files, page: text})[0] == expected


def test_one_page_shows_where_a_small_site_is_served(web):
    files = {"index.html": '<a href="/about.html"><a href="/nope.html"><a href="/blog/a/">', "about.html": ""}
    assert checked(web, files)[0] == {"/nope.html": "missing_file", "/blog/a/": "unknown"}


def test_a_rule_for_every_path_proves_nothing(web):
    files = {"index.html": '<a href="old"><a href="nope.html">', "_redirects": "/old / 301\n/* /index.html 200"}
    assert checked(web, files)[0] == {"nope.html": "unknown"}


def test_a_page_whose_canonical_url_is_its_old_address(connect):
    canonical = '<link rel=canonical href="https://a.test/{}"><a href="./">x</a>'.format
    files = {"index.html": canonical("") + '<a href="tides/">x</a>', "b/index.html": canonical("b/")}
    assert 'href="moon/"' in checked(connect(offline=True), {**files, "moon/index.html": canonical("tides/")})[1]
    assert checked(connect(offline=True), {"copy/index.html": canonical("tides/")})[1] == ""


def test_a_file_that_is_included_has_each_finding_once(web):
    write({**BOOK, "src/a.md": "{{#include ../README.md}}", "README.md": "[x](no.md) [y](no.md)"})
    assert [finding.link for finding in web.check(".").findings] == ["no.md", "no.md"]


def test_findings_beside_a_patch_keep_their_format(cli):
    write({"a.md": "[x](b.md) [y](b.md)", "sub/b.md": ""})
    _, patch, err = cli("check", ".", "--fix", "--format", "jsonl")
    assert (json.loads(err.splitlines()[0])["new_link"], "+[x](sub/b.md)" in patch) == ("sub/b.md", True)
    assert cli("check", ".", "--fix")[2].splitlines()[1] == "    2 links on that line"


@pytest.mark.parametrize(
    ("link", "verdict"),
    [
        ("/docs/nope.md", "missing_file"),
        ("/docs/nope.png", "unknown"),
        ("/nope.md", "unknown"),
        ("/other/nope.md", "unknown"),
        ("/guide/b.md", "unknown"),  # the site may start at docs
    ],
)
def test_an_absolute_path_under_an_unknown_generator(web, link, verdict):
    files = {"package.json": "", "CNAME": "", "docs/a.md": f"[a]({link})", "docs/guide/b.md": "", "guide/c.md": ""}
    assert checked(web, files) == ({link: verdict}, "")
