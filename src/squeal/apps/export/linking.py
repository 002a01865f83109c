"""Rewrite the links of a page's Markdown, and name the places that links lead to."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote

from squeal import urls
from squeal.document.article.places import MARK
from squeal.formats.escaping import printable
from squeal.formats.markup.markdown import plain_words, read_markdown
from squeal.formats.markup.slugs import github_slug, hyphenated, numbered

_LONGEST_ID = 80
_DOLLAR = "\ue000"  # a private character, which no URL has
_MARKUP = re.compile(r"[\\`*_\[\]<~$]|&(?=#?\w+;)|#$")


def split_reference(reference: str) -> tuple[str, str]:
    """Return a link's page and fragment. A route is part of the page, and a text directive names no place."""
    url, _, fragment = reference.partition("#")
    return (reference, "") if urls.is_route(fragment) else (url, fragment.partition(":~:")[0])


def anchor_ids(places: Mapping[str, int], headings: list[str]) -> dict[int, str]:
    """Name each mark after a fragment that leads to it. The ids that viewers give to other headings are avoided."""
    fragments = {mark: unquote(fragment) for fragment, mark in sorted(places.items(), reverse=True)}
    names = {mark: hyphenated(fragment)[:_LONGEST_ID] or "place" for mark, fragment in fragments.items()}
    unique = list(numbered([*(github_slug(heading_words(heading)) for heading in headings), *names.values()]))
    ids = dict(zip(names, unique[len(headings) :], strict=True))
    for heading, slug in zip(headings, unique, strict=False):
        if (mark := MARK.match(heading)) and names.get(int(mark[1])) == slug:
            ids[int(mark[1])] = slug
    return ids


def escaped(text: str) -> str:
    """Return text for a heading or for the words of a link, where a URL must not become a link of its own."""
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def heading_words(heading: str) -> str:
    return plain_words(MARK.sub("", heading))


def relinked(markdown: str, relink: Callable[[str], str | None]) -> str:
    """Give links the addresses that `relink` has for them. Images and code stay as they are."""
    pieces: list[str] = []
    copied = 0
    # What stands between two dollar signs would be skipped as a formula, but a real formula is written without links.
    for link in read_markdown(markdown.replace("$", _DOLLAR)).links:
        if not link.spelling or link.kind == "image":
            continue
        start, end, syntax = link.spelling
        reference = link.reference.replace(_DOLLAR, "$")
        is_autolink = syntax == "bare" and markdown[start - 1 : start] + markdown[end : end + 1] == "<>"
        if (syntax == "markdown" or is_autolink) and (address := relink(reference)):
            if is_autolink:
                start, end, address = start - 1, end + 1, f"[{escaped(reference)}]({address})"
            pieces += markdown[copied:start], address
            copied = end
    return "".join(pieces) + markdown[copied:]


def anchored(markdown: str, ids: Mapping[int, str]) -> str:
    """Put an anchor in place of each mark. A table's cell that spans rows repeats its mark, and one is enough."""
    unwritten = dict(ids)

    def anchor(mark: re.Match[str]) -> str:
        name = unwritten.pop(int(mark[1]), None)
        return f'<a id="{name}"></a>' if name else ""

    return MARK.sub(anchor, markdown)
