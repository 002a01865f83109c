"""Read MDX, which is Markdown with imports and JSX, and without indented code or blocks of raw HTML."""

from __future__ import annotations

import re
from typing import NamedTuple

from squeal.document.occurrences import Lines, Occurrence
from squeal.formats.markup.markdown import Markdown, read_markdown
from squeal.formats.markup.prose import blanked

_NOT_IN_MDX = ("code", "html_block")
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
_SYNTAX = re.compile(
    r"\\.|(?P<ticks>`++)(?:(?!\n\s*\n).)*?(?<!`)(?P=ticks)(?!`)"
    r"|(?P<comment><!--.*?-->|\{\s*/\*.*?\*/\s*\})"
    rf"""|(?P<module>^(?:import\s+(?:[\w$]+(?:,|\s+from\s)|(?=["'{{*]))|export\s+(?:const|let|function|default|(?=\{{)))"""
    rf"(?:{_BRACES}|(?!\n[ \t\r]*\n).)*+)"
    r"|(?P<string>\{\s*`(?:\\.|[^`\\])*+`\s*\})"
    rf"""|(?P<tag><(?P<name>[A-Za-z][\w.-]*+)(?=[\s/>])(?:[^<>"'{{]|"[^"]*+"|'[^']*+'|{_BRACES})*+>)""",
    re.DOTALL | re.MULTILINE,
)
_ATTRIBUTE = re.compile(rf"""(?P<key>[\w-]+)\s*=\s*(?:(["'])(?P<text>.*?)\2|(?P<code>{_BRACES}))""", re.DOTALL)
_CALL = re.compile(r"""\b(?P<function>require|useBaseUrl)\(\s*(["'])(?P<path>[^"'!\n]+)\2\s*\)""")
_IMPORT = re.compile(r"""\bimport\s+([\w\s{},*$]+?)\s+from\s+["']([^"']+)["']""")
_COMMENTED_ID = re.compile(r"(?:<!--|\{\s*/\*)\s*#(\S+?)(?:\s.*?)?(?:-->|\*/\s*\})")


class Mdx(NamedTuple):
    markdown: Markdown  # with three more kinds of link: Link, require and useBaseUrl
    imports: dict[str, str]  # the module of each name
    components: set[str]  # that are used
    commented_ids: dict[int, str]  # those written as `{/* #id */}` or `<!-- #id -->`, by line


def read_mdx(text: str) -> Mdx:
    reader = _Reader(text)
    markdown = read_markdown(_SYNTAX.sub(reader.plain, _without_code(text)), disable=_NOT_IN_MDX)
    links = sorted((*markdown.links, *reader.links), key=lambda link: link.line)
    markdown = markdown._replace(links=links, ids=markdown.ids | reader.ids)
    return Mdx(markdown, reader.imports, reader.components, reader.commented_ids)


def imports_in(code: str) -> dict[str, str]:
    """Return the module from which JavaScript imports each name."""
    return {name: module for names, module in _IMPORT.findall(code) for name in re.findall(r"[\w$]+", names)}


def _without_code(text: str) -> str:
    """Blank the front matter and fenced code. What is fenced as `mdx-code-block` is MDX, and is only unwrapped."""
    markdown = read_markdown(text, disable=_NOT_IN_MDX)
    pieces, copied = [blanked(text[: len(markdown.front_matter)])], len(markdown.front_matter)
    for info, start, end in markdown.fences:
        lines = text[start:end].splitlines(keepends=True)
        if info == "mdx-code-block" and len(lines) > 2:
            block = blanked(lines[0]) + _without_code("".join(lines[1:-1])) + blanked(lines[-1])
        else:
            block = blanked(text[start:end])
        pieces += text[copied:start], block
        copied = end
    return "".join(pieces) + text[copied:]


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = Lines(text)
        self.links: list[Occurrence] = []
        self.ids: set[str] = set()
        self.imports: dict[str, str] = {}
        self.components: set[str] = set()
        self.commented_ids: dict[int, str] = {}

    def plain(self, found: re.Match[str]) -> str:
        """Note what a piece of JavaScript says, and return plain Markdown of the same length."""
        if found["tag"]:
            return self._tag(found)
        if found["module"]:
            self.imports |= imports_in(found[0])
        elif found["comment"] and (own := _COMMENTED_ID.fullmatch(found[0])):
            self.commented_ids[self._lines.number(found.start())] = own[1]
        return blanked(found[0]) if found["module"] or found["comment"] or found["string"] else found[0]

    def _tag(self, found: re.Match[str]) -> str:
        name = found["name"]
        for call in _CALL.finditer(found.string, *found.span()):
            self.links.append(self._lines.occurrence(call["path"], call.span("path"), "verbatim", "", call["function"]))
        if name[0].islower():
            return _ATTRIBUTE.sub(lambda each: blanked(each[0]) if each["code"] else each[0], found[0])
        self.components.add(name.partition(".")[0])
        for each in _ATTRIBUTE.finditer(found.string, *found.span()):
            if each["text"] and each["key"] == "id":
                self.ids.add(each["text"])
            elif each["text"] and name == "Link" and each["key"] in ("to", "href"):
                self.links.append(self._lines.occurrence(each["text"], each.span("text"), "attribute", "", "Link"))
        return f"<i{blanked(found[0][2:-1])}>"  # a component's attributes do not mean what those of HTML do
