import subprocess
from contextlib import chdir

import pytest

from tests.rot.marked import check_marked, repaired, write

BOOK = {
    "src/SUMMARY.md": "# Summary\n\n[A](a.md)\n\n- [D](d/README.md)\n  - [B](./d/b%20c.md)\n- [Draft]()\n",
    "src/d/README.md": "# D",
    "src/d/b c.md": "# B",
    "src/d/x.png": "",
}


@pytest.fixture
def check(connect, tmp_path):
    def check(config, chapter, others=None):
        files = {"book.toml": config, **BOOK, "src/a.md": chapter, **(others or {})}
        return check_marked(connect, tmp_path / "project", files)

    return check


def test_links_lead_to_built_chapters(check):
    chapter = """
        # A
        [a](d/b%20c.md#b) [a](<d/b c.html#b>) [a](d/index.md#d) [a](d/) [a](index.html#a) [a](print.html) ![a](d/x.png)
        <a href="d/index.md">a</a>
        [a](d/README.md) BROKEN
        [a](unlisted.md) BROKEN
        [a](nope.html) BROKEN
        [a](d/index.html#nope) BROKEN
        ![a](x.png) BROKEN
        [text][nope] BROKEN
        [a](../std/index.html) UNKNOWN
        [a](/elsewhere/) UNKNOWN
    """
    check("", chapter, dict.fromkeys(("src/unlisted.md", "book/old.md", "theme/notes.md"), "[a](nope.md)"))


def test_a_chapter_of_the_summary_must_exist(connect, tmp_path):
    summary = "- [A](a.md)\n<!-- - [Later](later.md) -->\n- [B](b.md) BROKEN"
    files = {"book.toml": '[book]\nsrc = "text"', "text/SUMMARY.md": summary, "text/a.md": ""}
    check_marked(connect, tmp_path / "project", files)


def test_redirects_and_the_sites_own_path(check):
    config = """
        [output.html]
        site-url = "/tides/"
        [output.html.redirect]
        "/old/d.html" = "../d/index.html#d"
        "/a.html#moved" = "d/index.html"
        "/older.html" = "nope.html"  # BROKEN
    """
    chapter = "[a](old/d.md#any) [a](a.md#moved) [a](#moved) [a](/tides/d/)\n[a](/tides/nope.html) BROKEN"
    check(config, chapter)


@pytest.mark.parametrize(
    ("text", "ids", "not_id"),
    [
        ("# Hello, *World*! `Vec<T>` & co", "hello-world-vect--co", "hello-world-vect-co"),
        ("# Dup\n# Dup\n# Dup-1", "dup dup-1 dup-1-1", "dup-2"),
        ("# Ünï -- x", "ünï--x Ünï----x", "uni--x"),
        ("# 🎉 नमस्ते !", "-नमसते-", "नमसते"),
        ("<h2>Raw title</h2>", "raw-title", "raw"),
        ("# Title { #own .wide }", "own", "title"),
        ("Term one\n: meaning[^n]\n\n[^n]: note", "term-one footnote-n n", "meaning"),
    ],
)
def test_anchors_of_either_version(check, text, ids, not_id):
    check("", f"{text}\n\n" + " ".join(f"[a](#{each})" for each in ids.split()) + f"\n[a](#{not_id}) BROKEN")


def test_includes_bring_their_headings_links_and_definitions(check):
    chapter = """
        [a](#inner) [a](#marked) [a](#second) [text][shared]
        [a](#first) BROKEN
        [a](#unmarked) BROKEN

        {{#include ../parts/outer.txt}}
        {{#include ../parts/marks.txt:one}}
        {{ #include ../parts/lines.txt:2 }}
        \\{{#include escaped.md}}

        ```rust
        {{#rustdoc_include nope.rs:main}} BROKEN
        ```
    """
    parts = {
        "parts/outer.txt": "{{#include inner.txt}}\n\n[shared]: d/index.md\n[unused]: nope.md\n",
        "parts/inner.txt": "# Inner\n[a](d/x.png)\n[a](lines.txt) BROKEN\n",
        "parts/marks.txt": "<!-- ANCHOR: one -->\n# Marked\n<!-- ANCHOR_END: one -->\n# Unmarked\n",
        "parts/lines.txt": "# First\n# Second\n",
    }
    check("", chapter, parts)


def test_a_preprocessor_explains_only_its_own_syntax(check):
    chapter = """
        r[items.fn]

        [a](#r-items.fn) UNKNOWN
        [text][items.fn] UNKNOWN
        [a](d/index.md#row) UNKNOWN
        [a](#nope) BROKEN
        [a](nope.md) BROKEN
    """
    check("[preprocessor.spec]", chapter, {"src/d/README.md": "{{#table rows.csv}}"})


def test_a_repair_keeps_the_style_of_each_link(connect, tmp_path):
    files = {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [B](new/b.md)", "src/new/b.md": "# B"}
    files["src/a.md"] = "[a](./b.md#b) [a](b.html#b) [a](new/b.html)"
    expected = "[a](./new/b.md#b) [a](new/b.html#b) [a](new/b.html)"
    assert repaired(connect, tmp_path / "project", files, "src/a.md") == expected


def test_a_redirect_may_start_at_the_top(check):
    check('[output.html.redirect]\n"/" = "a.html"\n"/d/" = "nope.html"  # BROKEN', "")


def test_an_included_readme_is_not_repaired_by_the_rules_of_github(connect, tmp_path):
    files = {"book/book.toml": "", "book/src/SUMMARY.md": "[A](a.md)\n[B](b.md)", "book/src/b.md": "# B"}
    files |= {"book/src/a.md": "{{#include ../../README.md}}", "README.md": "[b](b.md#b)"}
    assert repaired(connect, tmp_path / "project", files, "README.md") == "[b](b.md#b)"


def test_a_notice_names_the_chapters_that_are_not_listed(connect, tmp_path, caplog):
    files = {"book.toml": "", "src/SUMMARY.md": "[A](a.md)", "src/a.md": "{{#include part.md}}"}
    write(tmp_path, files | {"src/part.md": "", "src/forgotten.md": "[a](nope.md)"})
    with chdir(tmp_path):
        connect(offline=True).check(["."])
    assert caplog.messages == ["not checked, since mdBook builds only what SUMMARY.md lists: src/forgotten.md"]


def test_one_run_mends_the_summary_and_the_links_after_a_chapter_moves(connect, tmp_path):
    files = {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)", "src/a.md": "[b](b.md#b) [b](b.html)"}
    write(tmp_path, files | {"src/b.md": "# B\n[a](a.md)", "src/new/x.png": ""})
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in ("init -q", "add .", "commit -qm Start", "mv src/b.md src/new/c.md"):
        subprocess.run([*git, *command.split()], cwd=tmp_path, check=True)
    assert repaired(connect, tmp_path, {}, "src/SUMMARY.md") == "- [A](a.md)\n- [B](new/c.md)"
    assert (tmp_path / "src/a.md").read_text() == "[b](new/c.md#b) [b](new/c.html)"
    assert (tmp_path / "src/new/c.md").read_text() == "# B\n[a](../a.md)"


def test_only_the_first_definition_of_a_label_counts(connect, tmp_path):
    chapter = "[a][x] [a][y]\n\n[x]: d/index.md\n[X]: last.md\n[y]: first.md\n[y]: d/index.md"
    write(tmp_path, {"book.toml": "", **BOOK, "src/a.md": chapter})
    assert [finding.link for finding in connect().check(tmp_path / "src").findings] == ["first.md"]
