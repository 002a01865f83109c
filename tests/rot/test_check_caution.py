"""What `check` and `moved` must not repair, report or believe."""

import pytest

from tests.rot.marked import repaired
from tests.server import redirect


def test_a_redirect_to_a_home_page_is_not_a_repair(server, cli, tmp_path):
    server.pages.update({"http://a.test/guide": redirect("http://b.test/", 301), "http://b.test/": "For sale"})
    (tmp_path / "a.md").write_text("[guide](http://a.test/guide)")
    _, patch, err = cli("check", "a.md", "--fix")
    assert (patch, "moved" in err) == ("", True)


def test_a_namesake_without_the_fragment_is_not_a_repair(cli, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/install.md").write_text("# Steps")
    (tmp_path / "a.md").write_text("[x](install.md#other)")
    assert cli("check", ".", "--fix")[:2] == (1, "")


def test_placeholders_and_emphasis_are_not_part_of_a_url(server, cli, tmp_path):
    server.pages["http://a.test/x"] = "here"
    (tmp_path / "a.md").write_text("**http://a.test/x**bold http://a.test/{id}/y http://a.test/$VERSION")
    assert cli("check", "a.md")[0] == 0


def test_a_site_without_end_is_a_partial_check(server, cli):
    server.pages["http://a.test/"] = lambda handler: f'<a href="?{len(handler.path)}{"x" * len(handler.path)}">on</a>'
    status, _, err = cli("check", "http://a.test/", "--max-pages", "2")
    assert (status, "raise max-pages" in err) == (3, True)


def test_a_removed_page_or_image_that_is_sent_elsewhere_is_not_repaired(server, cli, tmp_path):
    for old in ("docs/removed.html", "logo.png", "docs/index.html"):
        server.pages[f"http://a.test/{old}"] = redirect("/docs/", 301)
    server.pages["http://a.test/docs/"] = "All the docs"
    (tmp_path / "a.txt").write_text(
        "http://a.test/docs/removed.html http://a.test/logo.png http://a.test/docs/index.html"
    )
    cli("check", "a.txt", "--fix", "--write")
    assert (
        tmp_path / "a.txt"
    ).read_text() == "http://a.test/docs/removed.html http://a.test/logo.png http://a.test/docs/"


def test_another_version_or_the_file_itself_is_not_a_repair(cli, tmp_path):
    for name, text in {"v1/api.md": "old", "v2/page.md": "[api](api.md) [more](sub/page.md)"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    assert cli("check", ".", "--fix")[:2] == (1, "")


def test_mathematics_and_githubs_own_anchors(cli, tmp_path):
    (tmp_path / "a.md").write_text("# Title\n\n$f[i](x)$ and $$A[i](t)$$ [up](#user-content-title) $5 [x](gone.md) 6$")
    assert [line.split(",")[2] for line in cli("check", "a.md")[1].splitlines()[1:]] == ["gone.md"]


def test_moved_does_not_trust_this_mornings_copy(server, web):
    server.pages.update({"http://a.test/old": ["still here", redirect("/new", 301)], "http://a.test/new": "here now"})
    web.execute("FETCH page(url = 'a.test/old')")
    assert [move.url for move in web.moved("a.test/old")] == ["http://a.test/new"]


@pytest.mark.parametrize("project", [{}, {"conf.py": ""}])
@pytest.mark.parametrize(
    "table",
    [
        "+------------------+---+\n| .. image:: a.png | b |\n+------------------+---+",
        "================ =\n.. image:: a.png b\n================ =",
    ],
)
def test_a_repair_does_not_spoil_a_ruled_table(connect, tmp_path, project, table):
    text = f"{table}\n\n.. image:: {{}}\n"
    files = {**project, "index.rst": text.format("a.png"), "images/a.png": ""}
    assert repaired(connect, tmp_path / "project", files, "index.rst") == text.format("images/a.png")
