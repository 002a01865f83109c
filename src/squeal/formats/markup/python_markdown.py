"""Read the Markdown of Python-Markdown and its common extensions.

It is not CommonMark. What belongs to a list item, an admonition or a tab is indented by four spaces, a heading or a
reference definition may stand on any line, and raw HTML runs to its closing tag, whatever blank lines it holds.
So the blocks are found here, and laid out for the CommonMark reader, which reads what is in them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from squeal.formats.markup.front_matter import IN_MKDOCS, split_front_matter
from squeal.formats.markup.markdown import Markdown, read_markdown

_INDENT = 4
_MAX_DEPTH = 50  # what is nested deeper is read as plain text
_SPACE = "\ue000"  # stands for a space in a link's address, where CommonMark allows none

_ADDRESS_WITH_SPACES = re.compile(r"""(?<=\]\()[^\s()<>"'`]++(?: ++[^\s()<>"'`]++)++(?= *[)"'])""")
_FENCE = re.compile(r"(?P<margin>[> ]*+)(?P<fence>`{3,}+(?!.*`[^\"'}]*+$)|~{3,}+)")
_HEADING = re.compile(r"#{1,6}(?P<words>.*)")
_UNDERLINE = re.compile(r"[=-]+ *$")
_RULE = re.compile(r" {0,3}([-*_])(?: {0,2}\1){2,} *$")
_DEFINITION = re.compile(r""" {0,3}\[(?!\^)[^\[\]]*\]: *+(?:<[^<>]*>|\S*+) *+(?:["'(].*["')] *)?$""")
_QUOTE = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r" {0,3}(?:(?:[*+:-]|\d+[.)]|[a-z]\.) +|\[\^[^\]]*\]: *)")  # of a list, or a footnote
_TITLED = re.compile(r"""(?:!!!|\?\?\?\+?) ?[\w"]|===[!+]{0,2} +\"""")  # an admonition or a tab
_SLASHES = re.compile(r" {0,3}/{3,}(?: *+[\w-]++ *+(?:\|.*)?)? *$")  # the same, as pymdownx.blocks writes them
_BLOCK_TAGS = (
    "address|article|aside|blockquote|canvas|center|details|div|dl|fieldset|figcaption|figure|footer|form|h[1-6]|"
    "header|iframe|main|map|math|nav|noscript|object|ol|p|pre|script|section|style|summary|table|textarea|ul|video"
)
_HTML = re.compile(rf" {{0,3}}<(?:!--|(?P<tag>{_BLOCK_TAGS})(?=[\s>]|$))", re.IGNORECASE)
_HOLDS_MARKDOWN = re.compile(r"""<[^<>]*\smarkdown(?!=["']?0)(?:[\s=>]|$)""")
_BREAKS_A_PARAGRAPH = (_HEADING, _DEFINITION, _TITLED, _SLASHES, _QUOTE, _ITEM, _HTML, _RULE)

_Layout = Iterator[tuple[int, str]]  # the numbers of lines, each with CommonMark that makes the same kind of block


class _Line(NamedTuple):
    """What is left of a line when the marks of the blocks around it are taken off."""

    number: int
    text: str

    @property
    def is_indented(self) -> bool:
        return self.text.startswith(" " * _INDENT)

    def after(self, count: int) -> _Line:
        return _Line(self.number, self.text[count:])


def read_python_markdown(text: str) -> Markdown:
    """Read a page. The levels of its headings, its fences and its front matter are not reported."""
    _, text = split_front_matter(text, IN_MKDOCS)
    lines = [_Line(*each) for each in enumerate(re.split(r"\r\n?|\n", text.expandtabs(_INDENT)))]
    layout = dict(_blocks(_without_fences(lines), 0))
    page = read_markdown(
        _ADDRESS_WITH_SPACES.sub(lambda found: found[0].replace(" ", _SPACE), text),
        "\n".join(layout.get(line.number, "") for line in lines),
    )
    return page._replace(links=[link._replace(reference=link.reference.replace(_SPACE, " ")) for link in page.links])


def _without_fences(lines: list[_Line]) -> list[_Line]:
    """Empty the lines of fenced code. A fence that is never closed is no fence."""
    index, last_seen = 0, {line.text.rstrip(): line.number for line in lines}
    while index < len(lines):
        opening = _FENCE.match(lines[index].text)
        may_close = opening and (opening["margin"] or last_seen.get(opening["fence"], 0) > index)  # saves a search
        if opening and may_close and (last := _closing_fence(lines, index, opening)):
            lines[index : last + 1] = [_Line(line.number, "") for line in lines[index : last + 1]]
            index = last
        index += 1
    return lines


def _closing_fence(lines: Sequence[_Line], first: int, opening: re.Match[str]) -> int | None:
    margin = len(opening["margin"])
    for index in range(first + 1, len(lines)):
        text = lines[index].text
        if text[:margin].strip("> "):
            return None
        if text[margin:].rstrip() == opening["fence"]:
            return index
    return None


def _blocks(lines: Sequence[_Line], depth: int) -> _Layout:
    index, is_code = 0, False
    while index < len(lines):
        line, end = lines[index], index + 1
        is_code = line.is_indented and (is_code or not _continues_html(lines, index))
        if not line.text.strip() or _RULE.match(line.text) or is_code:
            pass
        elif html_end := _html_end(lines, index, depth):
            end = html_end
            yield from _html(lines[index:end])
        elif heading := _HEADING.match(line.text):
            yield line.number, f"# {heading['words'].rstrip().rstrip('#')}"
        elif _DEFINITION.match(line.text):
            if line.text.rstrip().endswith("]:") and end < len(lines):  # its address is on the next line
                yield from ((line.number, "- [x]:"), (lines[end].number, "  x"))
                end += 1
            else:
                yield line.number, "- [x]: x"
        elif _SLASHES.match(line.text):
            while end < len(lines) and lines[end].is_indented:  # its options
                end += 1
            yield from _paragraph(lines[index:end])
        elif end < len(lines) and _UNDERLINE.match(lines[end].text):
            end += 1
            yield line.number, f"# {line.text}"
        elif depth < _MAX_DEPTH and (nested := _nested(lines, index)):
            inner, end = nested
            if _TITLED.match(line.text):
                yield from _paragraph([line])
            yield from _blocks(inner, depth + 1)
        else:
            end = _paragraph_end(lines, index)
            yield from _paragraph(lines[index:end])
        index = end


def _paragraph(lines: Sequence[_Line]) -> _Layout:
    """A list item can follow any other block without a blank line, which a plain paragraph cannot."""
    return ((line.number, "  x" if index else "- x") for index, line in enumerate(lines))


def _html(lines: Sequence[_Line]) -> _Layout:
    first, last = lines[0].number, lines[-1].number
    return iter([(first, "<pre></pre>")] if first == last else [(first, "<pre>"), (last, "</pre>")])


def _continues_html(lines: Sequence[_Line], index: int) -> bool:
    follows_a_tag = index > 0 and lines[index - 1].text.rstrip().endswith(">")
    return follows_a_tag and lines[index].text.lstrip().startswith("<")


def _paragraph_end(lines: Sequence[_Line], first: int) -> int:
    for index in range(first + 1, len(lines)):
        text = lines[index].text
        if not text.strip() or any(opening.match(text) for opening in _BREAKS_A_PARAGRAPH):
            return index
    return len(lines)


def _nested(lines: Sequence[_Line], first: int) -> tuple[list[_Line], int] | None:
    """Return the lines inside the quotation, item or admonition that starts here, and the index after them."""
    line, end = lines[first], first + 1
    if _QUOTE.match(line.text):
        while end < len(lines) and _QUOTE.match(lines[end].text):
            end += 1
        return [each.after(mark.end()) for each in lines[first:end] if (mark := _QUOTE.match(each.text))], end
    if item := _ITEM.match(line.text):
        inner, end = [line.after(item.end())], _paragraph_end(lines, first)
    elif _TITLED.match(line.text):
        inner = []
    else:
        return None
    while end < len(lines) and (lines[end].is_indented or not lines[end].text.strip()):
        end += 1
    return inner + [each.after(_INDENT * each.is_indented) for each in lines[first + 1 : end]], end


def _html_end(lines: Sequence[_Line], first: int, depth: int) -> int | None:
    """Return the index after the raw HTML that starts here, unless it says that it holds Markdown."""
    if not (opening := _HTML.match(lines[first].text)) or _HOLDS_MARKDOWN.search(lines[first].text):
        return None
    if not opening["tag"]:
        return next((index + 1 for index in range(first, len(lines)) if "-->" in lines[index].text), None)
    if depth:  # inside another block, the text between tags is Markdown
        return None
    tags, open_elements = re.compile(rf"<(/?){opening['tag']}(?=[\s>]|$)", re.IGNORECASE), 0
    for index in range(first, len(lines)):
        open_elements += sum(-1 if slash else 1 for slash in tags.findall(lines[index].text))
        if open_elements <= 0:
            return index + 1
    return None
