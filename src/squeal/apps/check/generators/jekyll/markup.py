"""Find the links and ids in a Jekyll page, which is kramdown or HTML with Liquid tags."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from squeal.document.occurrences import Lines, Occurrence, scan_html
from squeal.formats.markup.markdown import Heading, label_key, plain_words, read_markdown
from squeal.formats.markup.prose import blanked
from squeal.formats.markup.slugs import github_slug, numbered
from squeal.formats.markup.templates import ANYTHING, ids_in, masked, slug_around_tags, typeset

_LIQUID = re.compile(
    r"(?P<raw>\{%-?\s*raw\s*-?%\})(?P<kept>.*?)(?P<endraw>\{%-?\s*endraw\s*-?%\})"
    r"|(?P<hidden>\{%-?\s*(?P<block>comment|highlight)\b.*?\{%-?\s*end(?P=block)\s*-?%\}|\{::comment\}.*?\{:/\w*\})"
    r"|\{%-?\s*(?P<tag>\w+)\s*+(?P<argument>(?:(?!\{%).)*?)\s*-?%\}|\{\{(?:(?!\{\{).)*?\}\}",
    re.DOTALL,
)
_SITE = re.compile(r"(?:\{\{-?\s*site\.url\s*-?\}\})?\{\{-?\s*site\.(?:baseurl|github\.url)\s*-?\}\}(?P<path>/[^{]*)")
_FILTERED = re.compile(
    r"""\{\{-?\s*(["'])(?P<path>[^"'{]*)\1\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*-?\}\}"""
    r"(?P<fragment>#[^{]*)?"
)
# A reference definition, which Liquid may surround or fill in.
_DEFINITION = re.compile(rf"^[ \t{ANYTHING}]*+\[([^\[\]\n]++)\]:.*", re.MULTILINE)
_FRAGMENT = re.compile(r"#[^\s\"')>{]+")
_OWN_ID = re.compile(r"""\{(?::[^{}\n]*?(?:#|\bid=["'])|#)([^\s"'{}]+)[^{}\n]*\}""")
_ATTRIBUTES = re.compile(r"\s*\{[:#][^{}]*\}")
_SILENT = ("assign", "capture", "if", "elsif", "else", "unless", "case", "when", "for", "break", "continue", "toc")
_WITHOUT_IDS = ("link", "post_url", "cycle", "increment", "decrement", "seo", "feed_meta", "gist", "avatar")


class Include(NamedTuple):
    name: str
    is_relative: bool
    arguments: list[str]


class PageReader:
    """The links and ids of one page or include.

    It adds four kinds of link: `link` and `post_url` for those tags, `based` for a path to which Liquid adds the site's
    base, and `wrapped` for a Markdown link whose words span lines.
    """

    def __init__(self, text: str, is_markdown: bool, has_liquid: bool, parses_html: bool) -> None:
        self._text, self._lines = text, Lines(text)
        self.links: list[Occurrence] = []
        self.includes: list[Include] = []
        self.labels: set[str] = set()
        self.used_labels: set[str] = set()
        self.doubt: str | None = None  # why it may have more ids
        plain = _LIQUID.sub(self._stand_in, text) if has_liquid else text
        if is_markdown:
            has_markdown_in_html = parses_html or re.search(r"\smarkdown=|parse_block_html", plain)
            markdown = read_markdown(plain, disable=("html_block",) if has_markdown_in_html else ())
            links, self.labels, self.used_labels = markdown.links, markdown.labels, markdown.used_labels
            self.labels |= {label_key(found[1]) for found in _DEFINITION.finditer(plain) if ANYTHING in found[0]}
            # kramdown ends a block of HTML at its closing tag, where CommonMark waits for a blank line.
            headings = read_markdown(plain, disable=("html_block",)).headings if "<" in plain else []
            self.ids = {*markdown.ids, *_heading_ids(markdown.headings), *_heading_ids(headings)}
            self.ids.update(_OWN_ID.findall(plain))
        else:
            found = scan_html(plain, for_repair=True)
            links, self.ids = [] if found.base else found.links, (found.targets or set()) | ids_in(plain)
        self.links += filter(None, map(self._interpreted, links))
        self.links.sort(key=lambda link: link.line)

    def _stand_in(self, found: re.Match[str]) -> str:
        if found["raw"]:
            return _silenced(found["raw"], found["kept"][:1]) + found["kept"] + blanked(found["endraw"])
        tag, argument = found["tag"], found["argument"]
        if found["hidden"]:
            return blanked(found[0])
        if tag in ("link", "post_url"):
            if "{{" not in argument:
                after = _FRAGMENT.match(self._text, found.end())
                reference = argument + (after[0] if after else "")
                self.links.append(self._lines.occurrence(reference, found.span("argument"), "verbatim", kind=tag))
        elif tag in ("include", "include_cached", "include_relative") and argument:
            name = argument.split()[0]
            self.includes.append(Include(name, tag == "include_relative", re.findall(r'="([^"]*)"', argument)))
        elif tag and (tag in _SILENT or tag.startswith("end") or f"end{tag}" in self._text):
            return _silenced(found[0], found.string[found.end() : found.end() + 1])
        elif tag and tag not in _WITHOUT_IDS:
            self.doubt = f"the Liquid tag {tag} may make that anchor"
        elif re.search(r"markdownify|\bcontent\b", found[0]) and "include." not in found[0]:
            self.doubt = "Liquid brings other content into the page, which may have that anchor"
        return masked(found[0])

    def _interpreted(self, link: Occurrence) -> Occurrence | None:
        """Give a link whose address is Liquid its meaning, if that is plain."""
        if not link.spelling:
            return None if ANYTHING in link.reference else link
        start, end, syntax = link.spelling
        if ANYTHING not in link.reference:
            line = self._text[self._lines.starts[self._lines.number(start) - 1] : start]
            return link._replace(kind="wrapped") if link.kind == "markdown" and "[" not in line else link
        if found := _SITE.fullmatch(self._text, start, end):
            return self._lines.occurrence(found["path"], found.span("path"), syntax, link.anchor, "based")
        if found := _FILTERED.fullmatch(self._text, start, end):
            reference = found["path"] + (found["fragment"] or "")
            return self._lines.occurrence(reference, found.span("path"), "verbatim", link.anchor, "based")
        return None


def _silenced(tag: str, following: str) -> str:
    """Stand in for a tag without output. Spaces before other text could make that look like indented code."""
    return blanked(tag) if following in "\r\n" else masked(tag)


def _heading_ids(headings: list[Heading]) -> Iterator[str]:
    """Yield the ids of kramdown's GitHub dialect, which typesets dashes first, and those of CommonMark."""
    sources = [_ATTRIBUTES.sub("", heading.text) for heading in headings]
    for words in ([plain_words(typeset(each)) for each in sources], list(map(plain_words, sources))):
        yield from numbered(slug_around_tags(each, github_slug) for each in words)


def kramdown_ids(text: str) -> set[str]:
    """Return the ids of headings in kramdown's own dialect, which are in ASCII and begin with a letter."""
    sources = (re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9 -]", "", heading.text) for heading in read_markdown(text).headings)
    return set(numbered(source.replace(" ", "-").lower() or "section" for source in sources))
