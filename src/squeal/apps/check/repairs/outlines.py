"""Read what a page calls itself, and its headings."""

from __future__ import annotations

import re
from pathlib import Path

from squeal.apps.check.disk import text_of
from squeal.apps.check.generators.common.config import parse_front_matter
from squeal.apps.check.repairs.clues import Outline, words_of
from squeal.document.occurrences import html_headings
from squeal.formats.markup.files import format_of
from squeal.formats.markup.markdown import plain_words, read_markdown

_RST_HEADING = re.compile(r"^(\S.*)\r?\n([^\w\s])\2{2,}\s*$", re.MULTILINE)
# "Chapter 5. Tides" is also linked as "5. Tides" and as "Tides".
_DIVISION = re.compile(r"^\w+\s+(?=[\dA-Z]+\.\s)")
_NUMBER = re.compile(r"^(?:\w+\s+)?(?:[\dA-Z]+\.)+\d*\s+")
_SITE_NAME = re.compile(r"\s+[-|·–—]\s+.*")


def outline_of(page: Path, anchors: set[str]) -> Outline:
    text = text_of(page)
    match format_of(page.name):
        case "html":
            elements = html_headings(text)
            title = next((words for tag, words in elements if tag == "title"), "")
            headings = [words for tag, words in elements if tag != "title"]
            titles = [title, _SITE_NAME.sub("", title), *(words for tag, words in elements if tag == "h1")]
        case "markdown":
            markdown = read_markdown(text)
            headings = [plain_words(heading.text) for heading in markdown.headings]
            titles = [str(parse_front_matter(markdown.front_matter).get("title") or ""), *headings[:1]]
        case _:
            headings = [found[1] for found in _RST_HEADING.finditer(text)]
            titles = headings[:1]
    titles += [start.sub("", title.strip()) for title in titles for start in (_DIVISION, _NUMBER)]
    return Outline(set(map(words_of, titles)), set(map(words_of, headings)), anchors)
