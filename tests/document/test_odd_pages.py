"""Every part of a page can be read from pages of odd shapes, and none loses the page's words."""

import pytest

from squeal.document.fragments import Fragment
from tests.document import stored

DEEP, WIDE = 1200, 300  # deeper than Python's stack

PAGES = {
    "divs": "<div>word " * DEEP,
    "tables": "<table><tr><th>word<td>1" * DEEP,
    "lists": "<ul><li><h2>word</h2>" * DEEP,
    "emphasis": "<b><i>word " * DEEP,
    "notices": "<blockquote><div class=note>word" * DEEP,
    "formulas": "word <math>" + "<mrow><mi>x</mi>" * DEEP,
    "items": "<div itemscope itemprop=part>word" * DEEP,
    "powers": "word" + "<sup>1" * DEEP,
    "headings": "<h2 id=same>word</h2>" * WIDE,
    "pictures": "word<picture>" + "<source><img>" * WIDE,
    "columns": "<table><tr>" + "<th>word" * WIDE + "<tr>" + "<td>1" * WIDE,
    "pagers": "word " + "<a href=?page=2>Next</a>" * WIDE,
}


def texts_after_reading_all(markup):
    document = stored(markup.encode())
    _ = document.listing(), document.tables(), document.entities(), document.next_url
    article, fragment = document.article.extracted(), Fragment(markup)
    sections = "".join(section.markdown for section in document.article.sections)
    return [article.text, article.markdown, sections, document.markdown, fragment.xpath("string(.)")]


@pytest.mark.parametrize("shape", PAGES)
def test_a_deep_or_wide_page_keeps_its_words(shape):
    assert all("word" in text for text in texts_after_reading_all(PAGES[shape]))


@pytest.mark.parametrize("markup", ["", "<frameset><frame src=a.html></frameset>", "<!-- nothing -->"])
def test_a_page_with_no_body_has_no_words(markup):
    assert not any(texts_after_reading_all(markup))
