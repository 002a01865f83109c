"""Find the links and ids in a Hugo page, which is Markdown or HTML with shortcodes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from squeal.apps.check.generators.hugo.config import Config
from squeal.apps.check.generators.hugo.content import urlized
from squeal.apps.check.generators.hugo.templates import Templates
from squeal.document.occurrences import Lines, Occurrence, Scan, scan_html
from squeal.formats.markup.markdown import plain_words, read_markdown, without_unused_definitions
from squeal.formats.markup.prose import blanked
from squeal.formats.markup.slugs import hyphenated, numbered
from squeal.formats.markup.templates import ANYTHING, ids_in, masked, slug_around_tags, typeset

_SHORTCODE = re.compile(
    r"\{\{[<%]\s*/\*(?:(?!\{\{[<%]).)*?\*/\s*[>%]\}\}"  # one that is only shown
    r"""|\{\{(?P<style>[<%])\s*(?P<closing>/)?\s*(?P<name>[\w./-]*\w)"""
    r"""(?P<arguments>(?:"(?:\\.|[^"\\])*+"|`[^`]*+`|[^"`{]|\{(?!\{))*?)[>%]\}\}""",
    re.DOTALL,
)
_ARGUMENT = re.compile(r"""(?:(?P<key>[\w-]+)\s*=\s*)?(?:"((?:\\.|[^"\\])*)"|`([^`]*)`|([^\s"`]+))""")
_HEADING = re.compile(r"^[ \t]*#{1,6} +(.*\S)", re.MULTILINE)
_FRAGMENT = re.compile(r"/?(#[^\s\"')>]+)")
_ATTRIBUTES = re.compile(r"\s*\{\s*(?:[#.]|[\w-]+\s*=)[^{}]*\}\s*$")
_OWN_ID = re.compile(r"""\{(?:[^{}\n]*?[\s,])?(?:#|id\s*=\s*["']?)([^\s"'{},]+)[^{}\n]*\}[ \t#\r]*$""", re.MULTILINE)
_BUILT_IN = ("ref", "relref", "figure", "gist", "instagram", "param", "qr", "tweet", "x", "vimeo", "youtube")
_IS_FOR_CODE = re.compile(r"highlight|code|mermaid|math|katex|comment|chart|uml|raw").search
_RENDERS_MARKDOWN = re.compile(r"markdownify|RenderString|\.(?:Scratch|Store)\.").search
_HIDES_INNER = re.compile(r"<pre\b|\bhighlight\b|\A\s*\{\{[^{}]*\}\}\s*\{\{-?\s*end\s*-?\}\}\s*\Z").search
_BRINGS_CONTENT = re.compile(r"[rR]eadFile|\.Content\b|\.RawContent|RenderShortcodes").search
_HAS_HEADINGS = re.compile(r"^#+ ", re.MULTILINE).search
_IS_FOR_INCLUDING = re.compile(r"include|readfile|insert|embed").search


class _Argument(NamedTuple):
    value: str
    span: tuple[int, int]


class PageReader:
    """The reader of one page. It adds two kinds of link, `ref` and `figure`, for those shortcodes."""

    def __init__(self, config: Config, templates: Templates, text: str, include: Callable[[str], Scan | None]) -> None:
        """`include` scans the file or page that a shortcode's argument names, if there is one."""
        self._config, self._templates, self._text, self._include = config, templates, text, include
        self._has_includes = False
        self._lines = Lines(text)
        self._links: list[Occurrence] = []
        self._ids: set[str] = set()
        self._doubt: str | None = None

    def scan(self, is_markdown: bool) -> Scan:
        text = self._without_shortcodes()
        if is_markdown:
            markdown = read_markdown(text)
            shows_html = self._config.get("markup.goldmark.renderer.unsafe")
            links = without_unused_definitions(markdown.links, markdown.used_labels)
            links = [link for link in links if shows_html or link.kind != "html"]
            self._ids |= {*self._heading_ids([each.text for each in markdown.headings]), *_OWN_ID.findall(text)}
            self._ids |= markdown.ids if shows_html else set()
            if self._config.get("markup.goldmark.parser.autodefinitiontermid"):
                self._ids.update(map(_github, re.findall(r"^(.+)\n+: ", text, re.MULTILINE)))
        else:
            links, ids, *_ = scan_html(text, for_repair=True)
            self._ids |= ids or set()
        if self._doubt or self._has_includes:  # an included file may define the label
            links = [link for link in links if link.kind != "undefined"]
        links = [link for link in links if ANYTHING not in link.reference]
        return Scan(sorted(links + self._links, key=lambda link: link.line), self._ids, other_targets=self._doubt)

    def _without_shortcodes(self) -> str:
        text, copied = self._text, 0
        pieces: list[str] = []
        tags = list(_SHORTCODE.finditer(text))
        closers = _closers(tags)
        for tag in tags:
            if tag["name"] and not tag["closing"]:
                self._note(tag, is_paired=tag.start() in closers)
            if tag.start() < copied:
                continue
            end, closer = tag.end(), closers.get(tag.start())
            if closer:
                inner = text[end : closer.start()]
                self._ids |= ids_in(inner) | set(self._heading_ids(_HEADING.findall(inner)))
                end = end if self._shows_markdown(tag, inner) else closer.end()
            is_wrapper = tag["closing"] or (closer and end == tag.end())
            stand_in = blanked if is_wrapper and text[end : end + 1] in "\r\n" else masked
            pieces += text[copied : tag.start()], stand_in(text[tag.start() : end])
            copied = end
        return "".join(pieces) + text[copied:]

    def _shows_markdown(self, tag: re.Match[str], inner: str) -> bool:
        template = self._templates.shortcode(tag["name"])
        if template is None:
            return not _IS_FOR_CODE(tag["name"])
        if tag["style"] == "%" or re.match(r"\s*\{\{[<%]", inner):  # the shortcodes inside it decide for themselves
            return not _HIDES_INNER(template)
        return bool(_RENDERS_MARKDOWN(template)) and not _IS_FOR_CODE(tag["name"])

    def _note(self, tag: re.Match[str], is_paired: bool) -> None:
        name, template, arguments = tag["name"], self._templates.shortcode(tag["name"]), _arguments(tag)
        if name in ("ref", "relref"):
            if (path := arguments.get("path") or arguments.get("0")) and "lang" not in arguments:
                after = _FRAGMENT.match(self._text, tag.end())
                reference = path.value + (after[1] if after and "#" not in path.value else "")
                self._links.append(self._lines.occurrence(reference, path.span, "verbatim", kind="ref"))
        elif template is not None:
            self._note_ids(name, template, [each.value for each in arguments.values()])
        elif name == "figure" and (source := arguments.get("src")):
            self._links.append(self._lines.occurrence(source.value, source.span, "verbatim", kind="figure"))
        elif not is_paired and name not in _BUILT_IN:
            self._note_content(name, [each.value for each in arguments.values()] if _IS_FOR_INCLUDING(name) else [])
        if own := arguments.get("id"):
            self._ids.add(own.value)

    def _note_ids(self, name: str, template: str, arguments: list[str]) -> None:
        ids = ids_in(template)
        self._ids |= ids - {ANYTHING}
        if _BRINGS_CONTENT(template):
            self._note_content(name, arguments)
        elif _HAS_HEADINGS(template) or (ANYTHING in ids and re.search(r"\brange\b", template)):
            self._note_content(name, [])
        elif ANYTHING in ids:  # which is then made from an argument
            self._ids.update(form for each in arguments for form in (each, urlized(each).lower(), _github(each)))

    def _note_content(self, name: str, paths: list[str]) -> None:
        """Take the ids of what a shortcode brings into the page, if one of `paths` leads to it."""
        if part := next(filter(None, map(self._include, paths)), None):
            self._ids |= part.targets or set()
            self._has_includes, self._doubt = True, self._doubt or part.other_targets
        else:
            self._doubt = f"the shortcode {name} may make that anchor"

    def _heading_ids(self, headings: list[str]) -> Iterator[str]:
        """Older versions make an id from a heading's source, and newer ones from its words, so both count."""
        options = "markup.goldmark.parser"
        style = self._config.get(f"{options}.autoidtype") or self._config.get(f"{options}.autoheadingidtype")
        slug: Callable[[str], str] = {"blackfriday": hyphenated, "github-ascii": _ascii}.get(str(style), _github)
        sources = [_ATTRIBUTES.sub("", heading) for heading in headings if not _OWN_ID.search(heading)]
        for words in (sources, map(plain_words, sources), (plain_words(typeset(each)) for each in sources)):
            yield from numbered(slug_around_tags(each, slug) or "heading" for each in words)
        if re.search(r"anchorize|urlize|replace", self._templates.hook("heading") or ""):
            for words in (map(_github, sources), (urlized(plain_words(each)).lower() for each in sources)):
                yield from words


def _closers(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """Return the closing tag of each shortcode that has one, by the offset of its opening tag."""
    closers, opened = {}, dict[str, list[int]]()
    for tag in tags:
        if not tag["closing"]:
            if tag["name"] and not tag["arguments"].rstrip().endswith("/"):
                opened.setdefault(tag["name"], []).append(tag.start())
        elif opened.get(tag["name"]):
            closers[opened[tag["name"]].pop()] = tag
    return closers


def _arguments(tag: re.Match[str]) -> dict[str, _Argument]:
    """Return the arguments by name, or else by their position from 0."""
    return {
        found["key"] or str(position): _Argument(found[found.lastindex or 0], found.span(found.lastindex or 0))
        for position, found in enumerate(_ARGUMENT.finditer(tag.string, *tag.span("arguments")))
    }


def _github(words: str) -> str:
    return "".join(c for c in words.strip().lower().replace(" ", "-") if c in "-_" or c.isalpha() or c.isdecimal())


def _ascii(words: str) -> str:
    return _github(unicodedata.normalize("NFD", words).encode("ascii", "ignore").decode())
