"""Find the links and anchors in Markdown.

markdown-it finds the blocks. It keeps no offsets inside them, and a repair needs those, so their text is scanned here.
"""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from squeal.document.occurrences import Lines, Occurrence, Scan, scan_html
from squeal.formats.markup.front_matter import split_front_matter
from squeal.formats.markup.prose import BARE_URL
from squeal.formats.markup.slugs import github_slug, numbered

_HEADINGS = MarkdownIt("commonmark")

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
_WIKI_LINK_OR_HEADING = re.compile(
    r"\\.|(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|`+|<!--(?:(?!<!--).)*?-->|<(?P<code>code|pre)\b.*?(?:</(?P=code)>|\Z)"
    r"|(?<![\w\]])\[\[(?P<wiki>[^\s\[\]][^\[\]\n]*+)\]\](?![(\[\]])"
    r"|<h[1-6]\b[^<>]*+>(?=(?P<heading>(?:(?!</?h[1-6]).)*+))",
    re.DOTALL,
)
_LABEL = re.compile(r"\[(?!\^)([^\[\]\\]{0,999})\](?![(\[\w])")
_LABEL_AFTER_WORDS = re.compile(r"(?<![\w`])\[([^\[\]]+)\]\[[^\[\]]*\]")
_LONGEST_LABEL = 999  # as in CommonMark
_IS_BEFORE_A_LABEL = re.compile(r"\[[^\]]").match
_IS_SUBSCRIPTED = re.compile(r"[A-Za-z0-9\])}>$^\\`]").match
_HAS_A_WORD = re.compile(r"[^\W\d_]{2}").search
_IS_PATTERN = re.compile(r"a-z|A-Z|0-9").search
_IS_NOTATION = re.compile(r"\||^[-,:\"']|\][-,:\"']").search  # a key, or optional arguments
_IS_KEY_OR_INDEX = re.compile(
    r"ctrl|control|shift|command|option|super|meta|enter|return|escape|space|rows?|cols?|columns?|index", re.IGNORECASE
).fullmatch
_LONGEST_ABBREVIATION = 3


class Heading(NamedTuple):
    text: str  # as written, with its markup and any `{#id}`
    line: int
    level: int


class Fence(NamedTuple):
    info: str  # what follows the opening backticks
    start: int  # the offsets of the whole block
    end: int


class Markdown(NamedTuple):
    """What a Markdown text holds. The kinds of link are markdown, image, definition, html, bare and undefined."""

    links: list[Occurrence]  # of an undefined `[text][label]`, the reference is `[label]`, or both if it may be prose
    headings: list[Heading]
    ids: set[str]  # of raw HTML
    front_matter: str  # with the lines that enclose it
    fences: list[Fence]
    blocks: list[tuple[int, int]]  # the offsets of paragraphs, headings, table rows and raw HTML: all but code
    labels: set[str]  # that are defined, as `label_key` gives them
    used_labels: set[str]  # likewise for all that stands in brackets as a label would


def read_markdown(text: str, layout: str | None = None, disable: tuple[str, ...] = ()) -> Markdown:
    """Read CommonMark with tables. Another dialect's syntax can first be `blanked`, which keeps the offsets.

    Blocks are found in `layout`, if it is given. It has the same lines as the text but may differ within them, so that
    the body of a note can lose its indent. `disable` names rules of markdown-it, such as "code" and "html_block".
    """
    front_matter, body = split_front_matter(text)
    reader = _Reader(body)
    tokens = _block_parser(disable).parse(body if layout is None else split_front_matter(layout)[1])
    headings, fences, blocks = [], [], []
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = (reader.lines.starts[line] for line in token.map)
        if token.type == "html_block":
            reader.html(start, end)
            blocks.append((start, end))
        elif token.type == "definition":
            reader.definition(start, end)
        elif token.type == "fence":
            fences.append(Fence(token.info.strip(), start, end))
        elif token.type in ("paragraph_open", "heading_open", "tr_open"):
            reader.inline(start, end)
            blocks.append((start, end))
        if token.type == "heading_open":
            headings.append(Heading(tokens[index + 1].content, token.map[0] + 1, int(token.tag[1])))
    links = [
        link for link in reader.links if link.kind != "undefined" or label_key(link.reference) not in reader.labels
    ]
    return Markdown(links, headings, reader.targets, front_matter, fences, blocks, reader.labels, reader.used_labels)


def scan_markdown(text: str) -> Scan:
    """Return the links, and the anchors that GitHub makes. Site generators also let a heading end in `{#its-id}`."""
    page, lines = read_markdown(text), Lines(text)
    headings = [(heading.line, heading.text) for heading in page.headings]
    for block in page.blocks:
        for found in _WIKI_LINK_OR_HEADING.finditer(text, *block):
            if found["wiki"]:
                page.links.append(lines.occurrence(found["wiki"], found.span("wiki"), "verbatim", kind="wiki"))
            elif found["heading"]:
                headings.append((lines.number(found.start()), found["heading"].strip()))
    own_ids = (own for heading in page.headings for own in _OWN_ID.findall(heading.text))
    slugs = numbered(github_slug(plain_words(heading)) for _, heading in sorted(headings))
    return Scan(sorted(page.links, key=lambda link: link.line), {*page.ids, *own_ids, *slugs})


def without_unused_definitions(
    links: Sequence[Occurrence], used_labels: Container[str], last_wins: bool = False
) -> list[Occurrence]:
    """Leave out the reference definitions that no link uses, since the built page does not show those.

    Where a label is defined twice, CommonMark uses the first definition. Python-Markdown and kramdown use the last.
    """
    definitions = [link for link in links if link.kind == "definition"]
    winners = {label_key(link.anchor): link for link in (definitions if last_wins else reversed(definitions))}
    used = {link for label, link in winners.items() if label in used_labels}
    return [link for link in links if link.kind != "definition" or link in used]


def plain_words(heading: str) -> str:
    """Return the words that a reader sees, without emphasis, tags, images and the addresses of links."""
    parts = _HEADINGS.parseInline(_LABEL_AFTER_WORDS.sub(r"\1", heading))[0].children or []
    return "".join(part.content for part in parts if part.type in ("text", "code_inline"))


def label_key(label: str) -> str:
    words = label.strip("[]").rpartition("][")[2].casefold().split()
    return " ".join(word for word in words if word != ">")  # `>` continues a quotation


def _may_be_prose(words: str, label: str) -> bool:
    """Tell whether `[words][label]` may be keys, tags or indices: `[Ctrl][C]`, `[PATCH][v2]`, `[row][col]`."""
    if _IS_NOTATION(f"{words}]{label}") or not _HAS_A_WORD(words):
        return True
    if not (words.isalnum() and label.isalnum()):
        return False
    is_short = len(words) <= _LONGEST_ABBREVIATION or (len(label) <= _LONGEST_ABBREVIATION and not label.isdigit())
    return is_short or words == label or (words + label).isupper() or bool(_IS_KEY_OR_INDEX(words))


@cache
def _block_parser(disable: tuple[str, ...]) -> MarkdownIt:
    return MarkdownIt("commonmark", {"inline_definitions": True}).enable("table").disable(["inline", *disable])


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = Lines(text)
        self.links: list[Occurrence] = []
        self.targets: set[str] = set()
        self.labels: set[str] = set()
        self.used_labels: set[str] = set()

    def html(self, start: int, end: int) -> None:
        scan = scan_html(self._text[start:end], for_repair=True)
        self.targets |= scan.targets or set()
        for reference, _, anchor, spelling, _ in scan.links:
            assert spelling
            span = (start + spelling.start, start + spelling.end)
            self.links.append(self.lines.occurrence(reference, span, spelling.syntax, anchor, "html"))

    def definition(self, start: int, end: int) -> None:
        found = _DEFINITION.search(self._text, start, end)
        if found and not found["label"].startswith("^"):
            self.labels.add(label_key(found["label"]))
            self._destination(found, found["label"], "definition")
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
                    kind = "image" if self._text.endswith("![", 0, opening) else "markdown"
                    self._destination(found, self._text[opening : found.start()], kind)
                else:
                    self._note_label(opening, found.start(), end)
                    self._note_undefined(opening, found.start(), end)
            elif found["tag"]:
                self.html(*found.span())
            elif found["autolink"]:
                self.links.append(self.lines.occurrence(found["autolink"], found.span("autolink"), "bare"))
            elif url := found["bare"]:
                url = url.partition("**")[0] if self._text.endswith("**", 0, found.start()) else url
                url = url.rstrip("_.,") if self._text[found.start() - 1] == "_" else url  # emphasis
                self.links.append(self.lines.occurrence(url, (found.start(), found.start() + len(url)), "bare"))

    def _note_label(self, opening: int, closing: int, end: int) -> None:
        """Take what is in brackets for the use of a label, unless it is the words of a `[text][label]`."""
        if closing - opening <= _LONGEST_LABEL and not _IS_BEFORE_A_LABEL(self._text, closing + 1, end):
            self.used_labels.add(label_key(self._text[opening:closing]))

    def _note_undefined(self, opening: int, closing: int, end: int) -> None:
        """Note a `[text][label]`, unless it is plainly prose, as are `a[i][j]`, `[0-9][a-z]` and `[1][2]`."""
        found = _LABEL.match(self._text, closing + 1, end)
        if not found or _IS_SUBSCRIPTED(self._text[max(opening - 2, 0) : opening - 1]):
            return
        words = self._text[opening:closing]
        label = found[1] or words
        if _HAS_A_WORD(both := f"[{words}][{found[1]}]") and not words.startswith("^") and not _IS_PATTERN(both):
            reference = both if _may_be_prose(words, found[1]) else f"[{label}]"
            self.links.append(Occurrence(reference, self.lines.number(closing), words, None, "undefined"))

    def _destination(self, found: re.Match[str], anchor: str, kind: str) -> None:
        group = "angled" if found["angled"] else "plain"
        if found[group]:
            reference = unescapeAll(found[group])
            self.links.append(self.lines.occurrence(reference, found.span(group), "markdown", anchor, kind))

    def _drop_bare_urls_from(self, offset: int) -> None:
        """A URL in a link's words is not itself a link."""
        while self.links and (last := self.links[-1].spelling) and last.syntax == "bare" and last.start >= offset:
            self.links.pop()
