"""What `--fix` changes in links to files, and what it only offers."""

import shutil
from pathlib import Path

import pytest

from tests.rot.trees import git, write

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):

    monkeypatch.chdir(tmp_path)


def commit(files=None):
    write(files or {})
    git("init")
    git("add", "--all")
    git("commit", "--message", "Change")


def move(old, new):
    Path(new).parent.mkdir(parents=True, exist_ok=True)
    Path(old).rename(new)


def fixed(web, name):
    web.check(".", fix=True, write=True)
    return Path(name).read_text()


def offers(web):
    result = web.check(".", fix=True)
    assert result.patch == b""
    return [finding.new_link for finding in result.findings]


@needs_git
@pytest.mark.parametrize("last_step", [commit, lambda: git("add", "--all"), lambda: None], ids=["commit", "add", "mv"])
def test_a_chain_of_renames(web, last_step):
    commit({"a.md": "[x](./one.md#neap 'T') [y](/one.md)\n\n[z]: <one.md?raw>", "one.md": "# Neap", "b/one.md": "B"})
    move("one.md", "two.md")
    commit()
    move("two.md", "sea/thrée 3.md")
    last_step()
    new = "sea/thrée%203.md"
    assert fixed(web, "a.md") == f"[x](./{new}#neap 'T') [y](/{new})\n\n[z]: <{new}?raw>"


@needs_git
def test_the_linking_file_moved_and_so_did_a_target_and_a_folder(web):
    page = "[a](x.md) ![b](img/b.png) [c](../guide/c.md) [d](img/) [e](e.md)"
    commit({"guide/a.md": page, "guide/x.md": "X", "x.md": "", "guide/img/b.png": "B", "guide/c.md": "C"})
    move("guide/a.md", "deep/er/a.md")
    move("guide/img", "pictures")
    commit({"deep/er/e.md": "It works here."})
    assert fixed(web, "deep/er/a.md") == (
        "[a](../../guide/x.md) ![b](../../pictures/b.png) [c](../../guide/c.md) [d](../../pictures/) [e](e.md)"
    )


@needs_git
def test_a_deleted_file_did_not_become_its_namesake(web):
    commit({"a.md": "[x](setup.md)", "setup.md": "How to set up", "plugin/setup.md": "Something else"})
    Path("setup.md").unlink()
    commit()
    assert offers(web) == ["plugin/setup.md"]


@needs_git
def test_a_rename_that_lost_the_fragment_is_only_offered(web):
    commit({"a.md": "[x](one.md#gone)", "one.md": "# Neap"})
    git("mv", "one.md", "two.md")
    assert offers(web) == ["two.md#gone"]


@needs_git
def test_two_pages_that_share_a_template_are_no_rename(web):
    menu = "<li>An entry of the menu\n" * 50
    commit({"a.html": "<a href=otter.html>x</a><a href=seal.html>y</a>", "otter.html": f"{menu}Otters"})
    Path("otter.html").unlink()
    commit({"seal.html": f"{menu}Seals"})
    assert offers(web) == ["seal.html"]


@needs_git
def test_a_chapter_that_moved_is_mended_with_its_table_of_contents(web):
    summary = "- [A](a.md)\n- [B]({})\n"
    chapters = {"src/a.md": "[b](b.html#tides)", "src/b.md": "# Tides\n[a](a.md)"}
    commit({"book.toml": "", "src/SUMMARY.md": summary.format("b.md"), **chapters})
    move("src/b.md", "src/sea/c.md")
    assert fixed(web, "src/SUMMARY.md") == summary.format("sea/c.md")
    assert Path("src/a.md").read_text() == "[b](sea/c.html#tides)"
    assert Path("src/sea/c.md").read_text() == "# Tides\n[a](../a.md)"


@needs_git
def test_a_link_by_address_follows_a_rename(web):
    page = "---\ntitle: Home\n---\n[x](/{}/)"
    commit({"hugo.toml": 'baseURL = "http://a.test/"', "content/_index.md": page.format("one"), "content/one.md": "1"})
    move("content/one.md", "content/two.md")
    assert fixed(web, "content/_index.md") == page.format("two")


def test_an_included_link_that_works_on_github_is_left_alone(web):
    write({"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)", "src/b.md": "", "README.md": "[b](src/b.md)"})
    write({"src/a.md": "{{#include ../README.md}}"})
    result = web.check(".", fix=True)
    assert ([(each.source, each.new_link) for each in result.failures], result.patch) == ([("README.md", "b.md")], b"")


def test_naming_the_generator_or_none(cli):
    write({"book.toml": "", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": "[a](a.html)"})
    for arguments, status, said in (
        ([], 0, "by the rules of mdBook"),
        (["--generator", "mdbook"], 0, "by the rules of mdBook"),
        (["--generator", "none"], 1, "by the rules of GitHub"),
        (["--generator", "mkdocs"], 2, "no mkdocs project"),
    ):
        found, _, err = cli("check", "src", *arguments)
        assert (found, said in err) == (status, True)


def test_a_repository_that_git_cannot_read_gives_a_notice(cli):
    write({".git/HEAD": "", "a.md": "[x](b.md)", "sub/b.md": ""})
    _, patch, err = cli("check", ".", "--fix")
    assert "+[x](sub/b.md)" in patch
    assert "without git's record" in err


def test_a_built_site_with_renamed_files(web):
    index = '<a href="{}">Tide tables</a> <a href="{}#spring-tides">Next</a> <a href="{}">Eels</a> <a href="{}">x</a>'
    write(
        {
            "index.html": index.format("tides.html", "moon", "eels/", "kelp.html"),
            "p1.html": "<title>Tide tables | Lab</title>",
            "p2.html": "<p id=spring-tides>",
            "fish/index.html": "<h1>Chapter 5. Eels</h1>",
            "old/kelp.html": '<meta http-equiv=refresh content="0; url=../weed.html">',
            "weed.html": "",
        }
    )
    assert fixed(web, "index.html") == index.format("p1.html", "p2", "fish/", "weed.html")


@pytest.mark.parametrize(
    ("files", "offer"),
    [
        ({"a.md": "[Setup](install.md) [other](setup.md)", "setup.md": "# Setup"}, "setup.md"),
        ({"a.md": "[API](api-1.md)", "api-2.md": "# API"}, "api-2.md"),
        ({"a.md": "![x](logo.png)", "logo-dark.png": ""}, "logo-dark.png"),
        ({"a.md": "# Neap tides\n[x](#neap-tide)"}, "#neap-tides"),
        ({"a.md": "[x](#neap-tides)", "b.md": "# Neap tides"}, "b.md#neap-tides"),
        ({"a.md": "[Setup](install.md)", "one.md": "# Setup", "two.md": "# Setup"}, None),
    ],
    ids=["already linked", "another version", "a name alone", "a similar anchor", "a section moved", "a tie"],
)
def test_what_is_unsure_is_only_offered(web, files, offer):
    write(files)
    assert offers(web) == [offer]


def test_a_url_in_css_is_repaired(web):
    page = "<link rel=stylesheet href=a.css><style>\r\np {{ b: url('{0}') }}</style><p style='b: url({0})'>"
    write({"a.html": page.format("x.png"), "a.css": "p { b: url(x.png) }", "img (1)/x.png": ""})
    assert fixed(web, "a.css") == "p { b: url(img%20%281%29/x.png) }"
    assert Path("a.html").read_bytes().decode() == page.format("img%20%281%29/x.png")
