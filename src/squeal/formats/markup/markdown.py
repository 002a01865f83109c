"""Find the links and anchors in Markdown.

markdown-it finds the blocks. It keeps no offsets inside them, and a repair needs those, so their text is scanned here.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from squeal.document.occurrences import Lines, Occurrence, Scan, scan_html
from squeal.formats.markup.prose import BARE_URL, blanked

_BLOCKS = MarkdownIt("commonmark", {"inline_definitions": True}).enable("table").disable("inline")
_HEADINGS = MarkdownIt("commonmark")

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?=[\w\"#-]+ ?[:=]).*?\n\1(?=\s|\Z)", re.DOTALL)
_PLAIN = r"(?:\\.|[^ \t\r\n()\\])"
_DESTINATION = rf"(?:<(?P<angled>[^<>\r\n]*)>|(?P<plain>(?:{_PLAIN}|\((?:{_PLAIN}|\({_PLAIN}*+\))*+\))*+))"
_TITLE = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\([^()]*+\))"""
_DEFINITION = re.compile(rf"\[(?P<label>(?:\\.|[^\]\\])*+)\]:[\s>]*{_DESTINATION}")
_INLINE = re.compile(
    r"\\.|(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`+|<!--(?:(?!<!--).)*?-->|<code>[^<]*+</code>"
    r"|\$\$[^$]++\$\$|(?<![\w/])\$(?![\s\d])[^$\n]++(?<!\s)\$"  # mathematics
    r"|<(?P<autolink>(?i:https?)://[^\s<>]*+)>"
    r"""|(?P<tag><[A-Za-z][\w-]*+(?:\s(?:[^<>"']|"[^"]*+"|'[^']*+')*+)?>)"""
    rf"|(?P<open>\[)|(?P<close>\])(?P<link>\(\s*+{_DESTINATION}(?:\s++{_TITLE})?\s*+\))?|(?P<bare>{BARE_URL})",
    re.DOTALL,
)
_OWN_ID = re.compile(r"\{:?\s*#([^\s}]+)\s*\}$")


def scan_markdown(text: str) -> Scan:
    text = _FRONT_MATTER.sub(lambda found: blanked(found[0]), text)
    reader = _Reader(text)
    tokens = _BLOCKS.parse(text)
    headings = []
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = (reader.lines.starts[line] for line in token.map)
        if token.type == "html_block":
            reader.html(start, end)
        elif token.type == "definition":
            reader.definition(start, end)
        elif token.type in ("paragraph_open", "heading_open", "tr_open"):
            reader.inline(start, end)
        if token.type == "heading_open":
            headings.append(tokens[index + 1].content)
    return Scan(reader.links, reader.targets | set(_anchors(headings)))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = Lines(text)
        self.links: list[Occurrence] = []
        self.targets: set[str] = set()

    def html(self, start: int, end: int) -> None:
        scan = scan_html(self._text[start:end], for_repair=True)
        self.targets |= scan.targets or set()
        for reference, _, anchor, spelling in scan.links:
            assert spelling
            span = (start + spelling.start, start + spelling.end)
            self.links.append(self.lines.occurrence(reference, span, spelling.syntax, anchor))

    def definition(self, start: int, end: int) -> None:
        found = _DEFINITION.search(self._text, start, end)
        if found and not found["label"].startswith("^"):
            self._destination(found, found["label"])
        else:  # a footnote
            self.inline(start, end)

    def inline(self, start: int, end: int) -> None:
        openings: list[int] = []
        for found in _INLINE.finditer(self._text, start, end):
            if found["open"]:
                openings.append(found.end())
            elif found["close"] and openings:
                opening = openings.pop()
                if found["link"]:
                    self._drop_bare_urls_from(opening)
                    self._destination(found, self._text[opening : found.start()])
            elif found["tag"]:
                self.html(*found.span())
            elif found["autolink"]:
                self.links.append(self.lines.occurrence(found["autolink"], found.span("autolink"), "bare"))
            elif url := found["bare"]:
                url = url.partition("**")[0] if self._text.endswith("**", 0, found.start()) else url
                url = url.rstrip("_.,") if self._text[found.start() - 1] == "_" else url  # emphasis
                self.links.append(self.lines.occurrence(url, (found.start(), found.start() + len(url)), "bare"))

    def _destination(self, found: re.Match[str], anchor: str) -> None:
        group = "angled" if found["angled"] else "plain"
        if found[group]:
            self.links.append(self.lines.occurrence(unescapeAll(found[group]), found.span(group), "markdown", anchor))

    def _drop_bare_urls_from(self, offset: int) -> None:
        """A URL in a link's words is not itself a link."""
        while self.links and (last := self.links[-1].spelling) and last.syntax == "bare" and last.start >= offset:
            self.links.pop()


def _anchors(headings: list[str]) -> Iterator[str]:
    """Yield the headings' anchors as GitHub makes them. Site generators also let a heading end in `{#its-id}`."""
    seen: Counter[str] = Counter()
    for heading in headings:
        yield from _OWN_ID.findall(heading)
        parts = _HEADINGS.parseInline(heading)[0].children or []
        words = "".join(part.content for part in parts if part.type in ("text", "code_inline")).lower()
        slug = "".join(c for c in words if c in " -_" or unicodedata.category(c)[0] in "LMN").replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
