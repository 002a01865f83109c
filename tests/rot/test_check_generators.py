"""What holds for every site generator."""

import pytest

from tests.rot.marked import check_marked

# The files of a small project, and the folder of its pages.
PROJECTS = {
    "mkdocs": ({"mkdocs.yml": "site_name: A"}, "docs"),
    "mdbook": ({"book.toml": "", "src/SUMMARY.md": "- [A](index.md)"}, "src"),
    "sphinx": ({"docs/conf.py": "extensions = ['myst_parser']"}, "docs"),
    "docusaurus": ({"docusaurus.config.js": "export default {baseUrl: '/'}"}, "docs"),
    "hugo": ({"hugo.toml": ""}, "content"),
    "jekyll": ({"_config.yml": ""}, "docs"),
}


@pytest.fixture(params=PROJECTS)
def check_page(request, connect, tmp_path):
    def check(text, folder=tmp_path):
        files, pages = PROJECTS[request.param]
        result = check_marked(connect, folder, {**files, f"{pages}/index.md": text})
        assert request.param in map(str.lower, result.generators)

    return check


def test_a_definition_is_checked_only_if_a_link_uses_it(check_page):
    check_page(
        """
        [words][full], [collapsed][] and [Short], but not `[code]` or [inline](http://a.test/).

        ~~~
        [fenced]
        ~~~

        [full]: a.md#BROKEN
        [collapsed]: b.md#BROKEN
        [short]: c.md#BROKEN
        [words]: d.md
        [code]: e.md
        [inline]: f.md
        [fenced]: g.md
        """
    )


def test_a_missing_file_that_git_ignores_is_unknown(check_page, tmp_path):
    (tmp_path / ".gitignore").write_text("news.md")
    check_page("[a](news.md) UNKNOWN\n[a](nope.md) BROKEN")


def test_a_project_in_an_ignored_folder_still_has_broken_links(check_page, tmp_path):
    (tmp_path / ".gitignore").write_text("downloads/")
    check_page("[a](nope.md) BROKEN", tmp_path / "downloads")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("front_matter", ["---\nslug: bee\n---\n", "+++\nslug = 'bee'\n+++\n"])
def test_front_matter_is_read_whatever_its_line_ends(connect, tmp_path, front_matter, end):
    pages = {"content/a.md": "[b](/bee/)\n[b](/b/) BROKEN", "content/b.md": front_matter.replace("\n", end)}
    check_marked(connect, tmp_path, {"hugo.toml": "", **pages})


def test_front_matter_with_cr_line_ends_has_no_links(connect, tmp_path):
    check_marked(connect, tmp_path, {"a.md": "---\rtitle: '[a](nope.md)'\r---\r[a](a.md)"})


@pytest.mark.parametrize("status", ["404", "404!", "410"])
def test_a_hosts_rule_that_says_a_page_is_gone_excuses_no_link(connect, tmp_path, status):
    rules = f"/old/* /a/ 301\n/dead /a/ {status}"
    page = "[a](/old/x) UNKNOWN\n[a](/dead) BROKEN"
    check_marked(connect, tmp_path, {"hugo.toml": "", "static/_redirects": rules, "content/a.md": page})
