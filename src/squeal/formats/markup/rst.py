"""Read reStructuredText. docutils keeps no offsets, and knows none of Sphinx's directives, so this stands in for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path

from squeal.document.files import Unreadable
from squeal.document.occurrences import Lines, Scan
from squeal.formats.markup.directives import Directive, Reader, plain_text, split_options
from squeal.formats.markup.outline import Line, Outline, Passage, normal_name, split_lines
from squeal.formats.markup.prose import BARE_URL

_WORD = r"[^\W_]++(?:[-._+:][^\W_]++)*+"
_EXPLICIT = re.compile(r"\.\.(?:\s+|$)|(?=__ )")
_DIRECTIVE = re.compile(rf"(?:\|(?P<substitution>[^|]+)\|\s+)?(?P<name>{_WORD}) ?::(?:\s+|$)")
_TARGET = re.compile(r"__ \s*|_(?:`(?P<quoted>[^`]+)`|(?P<plain>(?:\\.|[^\\])+?)) ?:(?:\s+|$)", re.DOTALL)
_FOOTNOTE = re.compile(r"\[#?(?P<name>[^\]\s]*)\](?:\s+|$)")
_ITEM = re.compile(r"(?:[-*+•]|\(?(?:\d+|#|[a-zA-Z])[.)]|:[^:`]+:)(?:\s+|$)")
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+$")
_GRID_BORDER = re.compile(r"\+[-=+]+\+$")
_TABLE_BORDER = re.compile(r"=+(?: +=+)+$")

# Inline markup begins after a space or an opening mark, and ends before a space or a closing mark. The limit on its
# length keeps unclosed marks from taking quadratic time.
_START = r"""(?<![^\s\-:/'"<(\[{\u00a1-\u00bf\u2010-\u205e\u3000-\u303f\uff01-\uff1f])"""
_END = r"""(?![^\s\-.,:;!?\\/'")\]}>\u00a1-\u00bf\u2010-\u205e\u3000-\u303f\uff01-\uff1f])"""
_INLINE = re.compile(
    rf"\\.|(?P<bare>{BARE_URL})|{_START}(?:"
    rf"``(?=\S).{{1,1000}}?(?<=\S)``{_END}"
    rf"""|(?P<stars>\*\*?)(?=[^\s*)\]'"]).{{1,1000}}?(?<=[^\s\\])(?P=stars){_END}"""
    rf"|(?::(?P<role>{_WORD}):|(?P<defines>_))?`(?=[^\s`])(?P<text>(?:\\.|[^\\]){{1,1000}}?)(?<=\S)`"
    rf"(?:(?P<refers>__?)|:(?P<late_role>{_WORD}):)?{_END}"
    rf"|\|(?P<substitution>[^|\s][^|]*)(?<=\S)\|(?P<linked>_)?{_END}"
    rf"|(?P<word>{_WORD})_{_END})",
    re.DOTALL,
)
_EMBEDDED = re.compile(r"(?:(?P<words>.*?)\s+)?<(?P<address>[^<>]+)>$", re.DOTALL)


def scan_rst(text: str) -> Scan:
    """Find the addresses and images of a file that stands alone. Roles and includes mean something only to Sphinx."""
    outline, lines = Outline(), Lines(text)
    try:
        RstReader(outline, Path(), Path(), include=lambda *_: None).blocks(split_lines(text))
    except RecursionError:
        raise Unreadable("its blocks are nested too deeply to read") from None
    links = []
    for each in sorted(outline.references, key=lambda reference: reference.span):
        is_one_image = each.kind == "image" and not each.target.endswith(".*")
        if each.kind == "url" or is_one_image:
            syntax = "rst" if each.syntax == "verbatim" else each.syntax
            links.append(each._replace(syntax=syntax).occurrence(lines))
    return Scan(links)


class RstReader(Reader):
    def blocks(self, lines: Sequence[Line]) -> None:
        index = 0
        while index < len(lines):
            index = self._block(lines, index) if lines[index].text else index + 1

    def _block(self, lines: Sequence[Line], start: int) -> int:
        """Read the block that begins at `start`, and return the index of the line after it."""
        first, indent = lines[start].stripped(), lines[start].indent
        if marker := _EXPLICIT.match(first.text):
            if first.text == ".." and not any(line.text for line in lines[start + 1 : start + 2]):
                return start + 1  # an empty comment, which takes no block
            end = _end_of_deeper(lines, start + 1, indent)
            self._explicit(first.after(marker.end()), lines[start + 1 : end])
            return end
        end = start + 1
        while end < len(lines) and lines[end].text:
            end += 1
        if first.text.startswith(">>>"):
            return end
        if _RULE.match(first.text) and first.text != "::":
            return start + 1
        if _GRID_BORDER.match(first.text):
            self._grid(lines[start:end])
            return end
        if _TABLE_BORDER.match(first.text):
            return self._table(lines, start)
        if end > start + 1 and _is_underline(lines[start + 1].text.strip(), first.text):
            self.outline.titles.append(plain_text(first.text))
            self._inline([first])
            return start + 2
        if marker := _ITEM.match(first.text):
            end = _end_of_deeper(lines, start + 1, indent)
            rest, body = lines[start + 1 : end], first.after(marker.end())
            margin = indent + marker.end()
            if first.text.startswith(":"):  # a field's body is indented as it likes
                margin = min((line.indent for line in rest if line.text), default=margin)
            if rest or end == len(lines) or not _continues(lines[end], indent):
                self.blocks([_indented(body, margin), *rest])
                return end
        return self._paragraph(lines, start)

    def _paragraph(self, lines: Sequence[Line], start: int) -> int:
        end, indent = start + 1, lines[start].indent
        is_line_block = lines[start].text.lstrip().startswith("| ")
        while end < len(lines) and lines[end].text and (is_line_block or lines[end].indent == indent):
            end += 1
        self._inline(lines[start:end])
        is_followed_by_code = lines[end - 1].text.endswith("::")
        return _end_of_deeper(lines, end, indent) if is_followed_by_code else end

    def _explicit(self, first: Line, rest: Sequence[Line]) -> None:
        if directive := _DIRECTIVE.match(first.text):
            self._directive(directive["name"].lower(), first.after(directive.end()), rest)
        elif footnote := _FOOTNOTE.match(first.text):
            self.outline.names.add(normal_name(footnote["name"]))
            self._directive("note", first.after(footnote.end()), rest)
        elif first.text.startswith("_"):
            self._target(Passage([first, *map(Line.stripped, takewhile(lambda line: line.text, rest))]))
            self.blocks(list(dropwhile(lambda line: line.text, rest)))  # a quotation may follow

    def _directive(self, name: str, argument: Line, rest: Sequence[Line]) -> None:
        head = 0  # the lines that continue the argument
        while head < len(rest) and rest[head].text and not split_options(rest[head : head + 1])[0]:
            head += 1
        options, content = split_options(rest[head:])
        if name in ("image", "figure", "include", "literalinclude") and head:
            parts = [line for line in (argument, *map(Line.stripped, rest[:head])) if line.text]
            argument = Line(parts[0].offset, "".join(part.text for part in parts))
        elif argument.text and self.is_prose(name):
            margin = min((line.indent for line in rest if line.text), default=0)
            content = [_indented(argument, margin), *rest[:head], *content]
            argument = argument._replace(text="")
        else:
            content = [*rest[:head], *content]
        self.directive(Directive(name, argument, options, content))

    def _target(self, passage: Passage) -> None:
        if not (target := _TARGET.match(passage.text)):
            return
        name = normal_name(_unescaped(target["quoted"] or target["plain"] or ""))
        address = passage.text[target.end() :]
        if not address or _is_name(address):
            self.outline.labels.add(name)
        self.outline.names.add(name)
        if address:
            self._address(address, passage.span(target.end(), len(passage.text)), name, via="target")

    def _address(self, address: str, span: tuple[int, int], words: str, via: str = "") -> None:
        if _is_name(address):
            self.refer("name", _unescaped(address[:-1].strip("`")), span)
        else:
            self.refer("url", re.sub(r"\\(\S)|\\?\s+", r"\1", address), span, via, words, "rst")

    def _inline(self, lines: Sequence[Line]) -> None:
        passage = Passage(lines)
        for found in _INLINE.finditer(passage.text):
            if found["bare"]:
                self.refer("url", found["bare"], passage.span(*found.span()), syntax="bare")
            elif found["word"] or found["linked"]:
                group = "word" if found["word"] else "substitution"
                self.refer("name", found[group], passage.span(*found.span(group)))
            elif found["defines"]:
                self.outline.labels.add(normal_name(_unescaped(found["text"])))
            elif found["refers"]:
                self._phrase(passage, *found.span("text"), is_named=found["refers"] == "_")
            elif found["text"]:
                self.role(found["role"] or found["late_role"] or self.default_role, passage, *found.span("text"))

    def _phrase(self, passage: Passage, start: int, end: int, is_named: bool) -> None:
        if embedded := _EMBEDDED.match(passage.text, start, end):
            words = embedded["words"] or embedded["address"]
            self._address(embedded["address"], passage.span(*embedded.span("address")), words)
            if is_named:
                self.outline.names.add(normal_name(_unescaped(words)))
        elif is_named:
            self.refer("name", " ".join(_unescaped(passage.text[start:end]).split()), passage.span(start, end))

    def _grid(self, lines: Sequence[Line]) -> None:
        cells: dict[int, list[Line]] = {}  # by the column where each begins
        corners: set[int] = set()
        for line in lines:
            if line.text.lstrip().startswith("+"):
                corners |= {column for column, character in enumerate(line.text) if character == "+"}
            is_aligned = len(line.text) == len(lines[0].text)  # which a wide character prevents
            bars = [bar.start() for bar in re.finditer(r"[|+]", line.text)]
            for left, right in pairwise(bar for bar in bars if bar in corners or not is_aligned):
                text = line.text[left + 1 : right].rstrip()
                cell = cells.setdefault(left if is_aligned else -1, [])
                cell.append(Line(line.offset + left + 1, "" if _RULE.match(text) else text))
        self._cells(cells.values())

    def _table(self, lines: Sequence[Line], start: int) -> int:
        """Read a table whose columns are marked by rows of equals signs, a cell at a time."""
        border, end = lines[start].text, start + 1
        while end < len(lines) and not (lines[end - 1].text == border and not lines[end].text):
            end += 1
        columns = [column.start() for column in re.finditer(r"=+", border)]
        cells: list[list[Line]] = [[] for _ in columns]
        for line in lines[start:end]:
            edges = [_word_start(line.text, column) for column in columns]
            for cell, (left, right) in zip(cells, pairwise([*edges, len(line.text)]), strict=True):
                if line.text[: edges[1]].strip():  # a new row
                    cell.append(Line(line.offset, ""))
                cell.append(Line(line.offset + left, line.text[left:right].rstrip()))
        self._cells(cells)
        return end

    def _cells(self, cells: Iterable[Sequence[Line]]) -> None:
        was_in_table, self.is_in_table = self.is_in_table, True
        for cell in cells:
            self.blocks(cell)
        self.is_in_table = was_in_table


def _indented(line: Line, margin: int) -> Line:
    """Put spaces in place of the marker before a block's first line, so that it lines up with the rest."""
    return Line(line.offset - margin, " " * margin + line.text) if line.text else line


def _word_start(text: str, column: int) -> int:
    """Return `column`, or the start of the word that runs across it in a cell that spans columns."""
    return text.rfind(" ", 0, column) + 1 if column < len(text) else column


def _end_of_deeper(lines: Sequence[Line], start: int, indent: int) -> int:
    end = start
    while end < len(lines) and (not lines[end].text or lines[end].indent > indent):
        end += 1
    return end


def _continues(line: Line, indent: int) -> bool:
    """Tell whether a line carries on a paragraph that only seemed to begin with an item's marker."""
    return line.indent == indent and not _ITEM.match(line.text.lstrip())


def _is_underline(text: str, title: str) -> bool:
    return len(set(text)) == 1 and bool(_RULE.match(text * 2)) and len(text) >= min(len(title), 4)


def _is_name(address: str) -> bool:
    return address.endswith("_") and not address.endswith("\\_") and "://" not in address


def _unescaped(text: str) -> str:
    return re.sub(r"\\(?:\s|(.))", r"\1", text)
