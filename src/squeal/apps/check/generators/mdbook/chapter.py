"""The syntax of an mdBook chapter: its `{{#include}}` directives, and the ids of its headings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from squeal.apps.check.disk import absolute, is_file, text_of
from squeal.apps.check.generators.common.includes import Include, Part, lines_of
from squeal.document.occurrences import Lines
from squeal.formats.markup.markdown import Markdown, plain_words
from squeal.formats.markup.slugs import numbered

_DIRECTIVE = re.compile(
    r"(?<!\\)\{\{\s*#(?P<verb>include|rustdoc_include|playground|playpen)\s+"
    r"(?P<name>[^\s:}]++)(?::(?P<part>[^\s}]*+))?[^}]*+\}\}"
)
_LINES = re.compile(r"(\d{0,9})(?::(\d{0,9}))?")
_ATTRIBUTES = re.compile(r"\s*\{[^{}]*\}$")
_OWN_ID = re.compile(r"(?<=[{\s])#([^\s}]+)")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]")
_TERM = re.compile(r"^[> \t]*+([^:\s].*+)\n(?:[ \t\r]*+\n)?[> \t]*+:[ \t]", re.MULTILINE)
_RAW_HEADING = re.compile(r"<h[1-6]>([^\n]{0,999}?)</h[1-6]>")  # which 0.4 names too
_DASHES = re.compile(r"(`+).*?\1|(?P<dash>-{2,})")
_NOT_IN_A_SLUG = regex.compile(r"[^\p{Alphabetic}\p{N}_\s-]")


def includes(file: Path, source: str) -> Iterator[Include]:
    """Yield the directives. mdBook obeys them in code too, but only `include` can bring in Markdown."""
    lines = Lines(source)
    for found in _DIRECTIVE.finditer(source):
        target = absolute(file.parent / found["name"])
        link = lines.occurrence(found["name"], found.span("name"), "verbatim", kind=f"include from {file.parent}")
        is_read = found["verb"] == "include" and is_file(target)
        yield Include(*found.span(), _parts(target, found["part"]) if is_read else [], link=link)


def _parts(file: Path, wanted: str | None) -> list[Part]:
    if not wanted:
        return [Part(file)]
    if numbers := _LINES.fullmatch(wanted):
        first, last = numbers[1], numbers[1] if numbers[2] is None else numbers[2]
        return [lines_of(file, int(first) if first else None, int(last) if last else None)]
    name = rf"\s*{re.escape(wanted)}(?![\w-])"
    found = re.search(rf"ANCHOR:{name}.*\n((?s:.*?))(?:^.*ANCHOR_END:{name}|\Z)", text_of(file), re.MULTILINE)
    return [Part(file, *found.span(1))] if found else []


def anchors(chapter: Markdown, source: str) -> set[str]:
    """Return the ids that either version makes, since a book does not say which one builds it."""
    found, titles = set(chapter.ids), []
    for heading in chapter.headings:
        attributes = _ATTRIBUTES.search(heading.text)
        if attributes and (own := _OWN_ID.findall(attributes[0])):
            found.update(own)
        else:
            titles.append(heading.text)
    bare_titles = [_ATTRIBUTES.sub("", title) for title in titles]
    for written in (
        titles + _RAW_HEADING.findall(source),
        bare_titles,
        [*map(_with_smart_dashes, bare_titles), *_TERM.findall(source)],
    ):
        words = [plain_words(title).strip() for title in written]
        found.update(_counted(_slug(each.encode().lower().decode()) for each in words))  # 0.4 lowers only ASCII
        found.update(numbered(_slug(each.lower()) for each in words))
    for label in _FOOTNOTE.findall(source):
        found.update((label, f"footnote-{label}", f"fr-{label}-1"))
    return found


def _slug(words: str) -> str:
    return re.sub(r"\s", "-", _NOT_IN_A_SLUG.sub("", words))


def _with_smart_dashes(title: str) -> str:
    return _DASHES.sub(lambda found: "\N{EN DASH}" if found["dash"] else found[0], title)


def _counted(slugs: Iterable[str]) -> Iterator[str]:
    """Number the repeats as 0.4 does, without a look at whether the result is taken."""
    seen: Counter[str] = Counter()
    for slug in slugs:
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
