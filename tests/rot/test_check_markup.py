import pytest

from squeal.formats.escaping import annotation
from squeal.formats.markup.files import scan
from squeal.formats.markup.rewriting import rewritten

A = "http://a.test"


@pytest.mark.parametrize(
    ("format", "text", "links"),
    [
        ("text", f"See {A}/Tin_(metal)_(old).", [f"{A}/Tin_(metal)_(old)"]),
        ("text", f"({A}/a), <{A}/b> '{A}/c'! “{A}/d” http:// x", [f"{A}/{name}" for name in "abcd"]),
        ("html", '<a href="?a=1&copy=2"><meta content="B.org"><link rel=dns-prefetch href=//c.test>', ["?a=1&copy=2"]),
        (
            "html",
            '<img srcset="/w_80,h_80/c.png 1x, c@2x.png 2x"><!-- <a href=x> -->',
            ["/w_80,h_80/c.png", "c@2x.png"],
        ),
        ("html", "<p><a href=once>left open<p>and reopened", ["once"]),
        (
            "markdown",
            '[a](a.md "title") ![b](<b c.png>) [c](c_(1).md) [d](d\\).md)',
            ["a.md", "b c.png", "c_(1).md", "d).md"],
        ),
        ("markdown", f"`[a](a)` ``x`{A}`` \\[b](b)\n\n```\n[c](c)\n```\n\n    [d](d)\n\n<!-- [e](e) -->", []),
        ("markdown", "- item\n\n    [a](a)\n\n  ~~~\n  [b](b)\n  ~~~\n> [c](c)", ["a", "c"]),
        (
            "markdown",
            f"[a][r] <{A}/b> <img src=c.png> **{A}/d**\n\n[r]: r.md 'T'",
            [f"{A}/b", "c.png", f"{A}/d", "r.md"],
        ),
        ("markdown", f"[![b](b.png)](a) [{A}/words]({A}/target)", ["b.png", "a", f"{A}/target"]),
        ("markdown", f"---\nurl: {A}/x\n---\n[^1]: Note\n\n|a|\n|-|\n|[b](b)|", ["b"]),
        (
            "rst",
            f"`A <a.html>`_ :ref:`B <b>` `C <c_>`_ ``{A}/x`` {A}/d.\n\n.. _e: {A}/e",
            ["a.html", f"{A}/d", f"{A}/e"],
        ),
        (
            "rst",
            f"Run::\n\n  get {A}/x\n\n.. code:: sh\n\n  {A}/y\n\n.. {A}/z\n\n.. image:: i.png\n  :target: t",
            ["i.png", "t"],
        ),
        (
            "rst",
            "+--------+---+\n| `A <a/ | b |\n| c>`_   | d |\n+--------+---+\n\n.. include:: e.rst\n.. image:: f.*",
            ["a/c"],
        ),
    ],
)
@pytest.mark.parametrize("for_repair", [False, True])
def test_what_is_a_link(format, text, links, for_repair):
    assert [link.reference for link in scan(text, format, for_repair).links] == links


def test_markdown_anchors():
    text = "# Tea & `milk_2`!\n\nMenü [x](y)\n---\n\n## Tea & milk_2\n\n```\n# code\n```\n\n<a name=own></a>"
    assert scan(text, "markdown").targets == {"tea--milk_2", "tea--milk_2-1", "menü-x", "own"}


@pytest.mark.parametrize(
    ("format", "before", "after"),
    [
        ("html", "é\r\n<a\r\nhref = ' o&#108;d#ü '>", "é\r\n<a\r\nhref = ' N(%27?a&amp;copy;#ü '>"),
        ("html", "<img srcset='old 2x'>", "<img srcset='N(%27?a&amp;copy; 2x'>"),
        ("markdown", "[old](old#a 'old')", "[old](N%28%27?a&amp;copy;#a 'old')"),
        ("markdown", "x\n\n> y <a href=old>", "x\n\n> y <a href=N(%27?a&amp;copy;>"),
        ("text", f"({A}/old).", "(N%28%27?a&copy%3B)."),
        ("rst", "`old <old#a>`_", "`old <N(%27?a&copy;#a>`_"),
    ],
)
def test_a_new_address_is_escaped_for_its_place(format, before, after):
    (link,) = scan(before, format, for_repair=True).links
    assert rewritten(before, {link.spelling: "N('?a&copy;"}) == after


def test_an_annotation_stays_one_command():
    assert annotation("error", "5%\n::stop", file="a,b:c") == "::error file=a%2Cb%3Ac::5%25%0A::stop"
