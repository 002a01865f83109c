"""A file outside a site is never the repair for one of the site's links, whatever the generator."""

import pytest

from tests.rot.marked import repaired

LINKS = "[a](notes.md#n) [a](/notes.md#n) [a](notes.html#n) [a](notes/#n) [a](/notes#n) <a href='notes.md#n'>a</a>"
SITES = {
    "mkdocs": ("docs/index.md", {"mkdocs.yml": "nav: [notes.md]"}),
    "mdbook": ("src/a.md", {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [N](notes.md)"}),
    "sphinx": ("docs/index.md", {"docs/conf.py": "project = 'P'\nextensions = ['myst_parser']"}),
    "docusaurus": ("docs/a.md", {"docusaurus.config.js": "export default {baseUrl: '/', presets: ['classic']}"}),
    "hugo": ("content/a.md", {"hugo.toml": "baseURL = 'https://example.org/'"}),
    "jekyll": ("docs/a.md", {"docs/_config.yml": "title: T"}),
}


@pytest.mark.parametrize(("page", "files"), SITES.values(), ids=SITES)
def test_a_namesake_outside_the_site_is_no_repair(connect, tmp_path, page, files):
    text = f"---\ntitle: A\n---\n{LINKS}"
    assert repaired(connect, tmp_path / "project", files | {page: text, "notes.md": "# N"}, page) == text
