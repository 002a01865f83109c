"""Read MyST, which is Markdown with roles, directives and labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from squeal.document.occurrences import Lines, Occurrence
from squeal.formats.markup.directives import Directive, Reader, split_options
from squeal.formats.markup.markdown import Fence, label_key, plain_words, read_markdown, without_unused_definitions
from squeal.formats.markup.outline import Kind, Line, Passage, normal_name
from squeal.formats.markup.prose import blanked
from squeal.formats.markup.rst import RstReader

_MARGIN = r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?"
_LABEL = re.compile(rf"{_MARGIN}\((?P<label>[^\n]+)\)=$", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_COLON_FENCE = re.compile(rf"({_MARGIN})(:{{3,}})", re.MULTILINE)
_DEFINITION_MARK = re.compile(r"^( *):(?= )", re.MULTILINE)
_DIRECTIVE = re.compile(r"(?:`{3,}|~{3,}|:{3,})\s*(?:\{(?P<name>[\w:+.-]+)\}\s*)?")
_ROLE_NAME = r"\{(?P<role>[\w:+-]+)\}"
_ROLE_IN_HEADING = re.compile(rf"{_ROLE_NAME}(`+)(?P<text>.+?)\2")
_INLINE = re.compile(
    rf"\\.|<!--.*?-->|(?:{_ROLE_NAME})?(?P<ticks>`++)(?P<text>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<!\()<(?P<autolink>(?:project|path|inv):[^\s<>]*)>"
    r"|\{(?:[^{}\n]* )?#(?P<id>[\w:.-]+)(?: [^{}\n]*)?\}",
    re.DOTALL,
)
_KIND_OF_LINK: dict[str, Kind] = {"markdown": "markdown", "definition": "markdown", "image": "image"}


class MystReader(Reader):
    def blocks(self, lines: Sequence[Line]) -> None:
        if not any(line.text for line in lines):
            return
        passage = Passage(lines)
        page = read_markdown(passage.text, _layout(passage.text))
        outline = self.outline
        outline.front_matter = outline.front_matter or page.front_matter
        outline.html_ids |= page.ids
        outline.definitions |= page.labels
        outline.used_labels |= page.used_labels
        for label in _LABEL.finditer(passage.text):
            if not any(fence.start <= label.start() < fence.end for fence in page.fences):
                outline.labels.add(normal_name(label["label"]))
        for heading in page.headings:
            outline.titles.append(plain_words(_ROLE_IN_HEADING.sub(r"`\g<text>`", heading.text)))
            outline.headings.append((plain_words(_ROLE_IN_HEADING.sub("<role>", heading.text)), heading.level))
        starts = Lines(passage.text)
        for start, end in page.blocks:
            self._inline(passage, start, end)
        for fence in page.fences:
            self._fence(fence, lines[starts.number(fence.start) - 1 : starts.number(fence.end - 1)])
        for link in without_unused_definitions(page.links, outline.used_labels):  # last, as a directive may use one
            self._link(passage, link, starts.starts[link.line - 1])
        if "{.glossary}" in passage.text:
            written = [line.text.strip() for line in lines if line.text]
            outline.terms |= {normal_name(term) for term, after in pairwise(written) if after.startswith(": ")}

    def _link(self, passage: Passage, link: Occurrence, line_start: int) -> None:
        if not link.spelling:
            self.refer("undefined", link.reference, passage.span(line_start, line_start))
            return
        start, end, syntax = link.spelling
        kind = _KIND_OF_LINK.get(link.kind, "url")
        if link.kind == "definition" and _is_for_an_image(link.anchor, passage.text):
            kind = "image"
        elif kind == "markdown" and re.match(r"[^()\n]*\)\{[^{}]*\.external", passage.text[end : end + 200]):
            kind = "url"
        elif kind == "markdown" and link.reference.startswith("#") and link.anchor:
            kind = "anchor"
        self.refer(kind, link.reference, passage.span(start, end), words=link.anchor, syntax=syntax)

    def _inline(self, passage: Passage, start: int, end: int) -> None:
        for found in _INLINE.finditer(passage.text, start, end):
            if found["role"]:
                self.role(found["role"], passage, *found.span("text"))
            elif found["autolink"]:
                self.refer("markdown", found["autolink"], passage.span(*found.span("autolink")), syntax="markdown")
            elif found["id"]:
                self.outline.labels.add(normal_name(found["id"]))

    def _fence(self, fence: Fence, lines: Sequence[Line]) -> None:
        if not (opening := _DIRECTIVE.search(lines[0].text)):
            return
        marker = opening[0][0]
        margin = re.compile(rf"[ \t>]{{0,{opening.start()}}}")
        body = [line.after(len(line.text) - len(margin.sub("", line.text, count=1))) for line in lines[1:]]
        if body and set(body[-1].text.strip()) == {marker}:
            body.pop()
        name = opening["name"] or ""
        if name == "eval-rst" or fence.info == "eval_rst":
            RstReader(self.outline, self.file, self.folder, self.include, self.default_role).blocks(body)
        elif name:
            self.directive(Directive(name.lower(), lines[0].after(opening.end()), *_options_and_content(body)))
        elif marker == ":":  # a plain division
            self.blocks(body)


def _layout(text: str) -> str:
    """Spell MyST's blocks as the CommonMark ones that have the same extent."""
    for pattern in (_LABEL, _COMMENT):
        text = pattern.sub(lambda found: blanked(found[0]), text)
    text = _DEFINITION_MARK.sub(r"\1-", text)
    return _COLON_FENCE.sub(lambda found: found[1] + "~" * len(found[2]), text)


def _is_for_an_image(label: str, text: str) -> bool:
    images = re.findall(r"!\[([^\[\]]*)\](?:\[([^\[\]]*)\])?", text)
    return any(label_key(own_label or words) == label_key(label) for words, own_label in images)


def _options_and_content(body: list[Line]) -> tuple[dict[str, Line], Sequence[Line]]:
    """Options are `:name: value` lines, or `name: value` ones between two lines of hyphens."""
    rules = [index for index, line in enumerate(body) if line.text.strip() == "---"]
    if rules[:1] == [0] and len(rules) > 1:
        written = [Line(line.offset - 1, ":" + line.text) for line in map(Line.stripped, body[1 : rules[1]])]
        options = {name: value for line in written for name, value in split_options([line])[0].items()}
        content: Sequence[Line] = body[rules[1] + 1 :]
    else:
        options, content = split_options(body)
    return {name: _unquoted(value) for name, value in options.items()}, content


def _unquoted(value: Line) -> Line:
    is_quoted = len(value.text) > 1 and value.text[0] == value.text[-1] in "'\""
    return Line(value.offset + 1, value.text[1:-1]) if is_quoted else value
