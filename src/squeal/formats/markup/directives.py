"""What Sphinx's roles and directives mean for links. The two syntaxes only spell them differently."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from squeal.document.occurrences import Syntax, scan_html
from squeal.formats.markup.outline import Kind, Line, Outline, Passage, Reference, normal_name


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KIND_OF_ROLE: dict[str, Kind] = {
    "doc": "doc",
    "ref": "label",
    "numref": "label",
    "term": "term",
    "download": "file",
    "any": "any",
}
_STYLE_ROLES = _names(
    "abbr abbreviation acronym code command dfn emphasis file guilabel index kbd literal mailheader makevar math "
    "menuselection mimetype newsgroup program raw regexp samp strong sub subscript sub-ref sup superscript t title "
    "title-reference"
)
_CODE = _names(
    "code code-block code-cell sourcecode doctest testcode testoutput testsetup testcleanup math highlight index raw "
    "literalinclude productionlist graphviz graph digraph mermaid uml plot ipython jupyter-execute prompt console "
    "code-tab program-output command-output autosummary toctree meta role default-role unicode date"
)
_WITH_PROSE_ARGUMENT = _names(
    "admonition attention caution danger error hint important note seealso tip todo warning versionadded "
    "versionchanged versionremoved deprecated replace rubric topic sidebar centered table list-table csv-table "
    "dropdown card epigraph"
)
_CONTAINERS = _names(
    "image figure include mdinclude contents glossary only ifconfig container compound hlist parsed-literal line-block "
    "rst-class cssclass sectionauthor moduleauthor codeauthor currentmodule tabularcolumns sectnum eval-rst pull-quote "
    "highlights tab tabs group-tab tab-set tab-item grid grid-item grid-item-card button-ref button-link div toggle"
)
WITHOUT_OWN_IDS = (_CODE | _WITH_PROSE_ARGUMENT | _CONTAINERS) - {"productionlist"}
describes_an_object = re.compile(
    r"auto(?:module|class|function|method|attribute|data|exception|decorator|property)$|py:"
    r"|(?:module|class|function|method|classmethod|staticmethod|attribute|data|exception|envvar|option|describe)$"
).match

_OPTION = re.compile(r":([\w-]+):(?:\s+|$)")
_TITLED = re.compile(r"(?P<words>.*?)(?<!\\)<(?P<target>[^<]*)>\s*$", re.DOTALL)
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|data:|mailto:|//", re.IGNORECASE).match


class Directive(NamedTuple):
    name: str
    argument: Line
    options: dict[str, Line]
    content: Sequence[Line]

    def option(self, name: str) -> str:
        return self.options[name].text if name in self.options else ""


def split_options(lines: Sequence[Line]) -> tuple[dict[str, Line], Sequence[Line]]:
    """Return the `:name: value` lines at the start of a directive's block, and the lines after them."""
    options: dict[str, Line] = {}
    for index, line in enumerate(lines):
        if option := _OPTION.match(line.stripped().text):
            options[option[1]] = line.stripped().after(option.end())
        elif not (options and line.text and line.indent > lines[0].indent):
            return options, lines[index:]
    return options, []


class Reader(ABC):
    """The reader of one file, or a part of it, into the outline of a page."""

    def __init__(self, outline: Outline, file: Path, folder: Path, include: Include, default_role: str = "") -> None:
        self.outline, self.file, self.folder, self.include = outline, file, folder, include
        self.default_role = default_role
        self.included_by: Directive | None = None
        self.is_in_table = False
        self._within = ""  # the unfamiliar directive whose content is being read, and may not be markup at all

    @abstractmethod
    def blocks(self, lines: Sequence[Line]) -> None: ...

    def is_prose(self, directive_name: str) -> bool:
        return directive_name in _WITH_PROSE_ARGUMENT

    def refer(
        self,
        kind: Kind,
        target: str,
        span: tuple[int, int],
        via: str = "",
        words: str = "",
        syntax: Syntax = "verbatim",
    ) -> None:
        if kind in ("entry", "image", "file") and _HAS_SCHEME(target):
            kind = "url"
        folder = self.file.parent if self._is_relative_to_own_file(kind, target) else self.folder
        self.outline.references.append(
            Reference(
                kind, target, self.file, span, folder, via or self._within, words.strip(), syntax, self.is_in_table
            )
        )

    def _is_relative_to_own_file(self, kind: Kind, target: str) -> bool:
        options = self.included_by.options if self.included_by else {}
        if kind == "image":
            return "relative-images" in options
        if kind == "markdown":
            return "relative-docs" in options and target.startswith(options["relative-docs"].text)
        return False

    def refer_by(self, kind: Kind, line: Line, via: str) -> None:
        if line.text:
            self.refer(kind, line.text, (line.offset, line.offset + len(line.text)), via)

    def titled(self, kind: Kind, passage: Passage, start: int, end: int, via: str) -> None:
        """Read `target` or `words <target>`."""
        words = ""
        if titled := _TITLED.match(passage.text, start, end):
            words, (start, end) = titled["words"], titled.span("target")
        self.refer(kind, " ".join(passage.text[start:end].split()), passage.span(start, end), via, words)

    def role(self, name: str, passage: Passage, start: int, end: int) -> None:
        name = name.lower().removeprefix("std:")
        if name and name not in _STYLE_ROLES and not passage.text.startswith("!", start):  # `!` makes no link
            self.titled(_KIND_OF_ROLE.get(name, "object"), passage, start, end, name)

    def html(self, lines: Sequence[Line]) -> None:
        passage = Passage(lines)
        scan = scan_html(passage.text, for_repair=True)
        self.outline.html_ids |= scan.targets or set()
        for link in scan.links:
            if spelling := link.spelling:
                span = passage.span(spelling.start, spelling.end)
                self.refer("url", link.reference, span, "html", link.anchor, spelling.syntax)

    def directive(self, directive: Directive) -> None:
        name, argument, options, content = directive
        self.outline.directives.add(name)
        if name not in WITHOUT_OWN_IDS:
            self.outline.arguments.add(normal_name(argument.text))
        self._options(directive)
        match name:
            case "toctree":
                self._toctree(directive)
            case "include" | "mdinclude" if not argument.text.startswith("<"):  # <...> is one of docutils' own
                self.refer_by("file", argument, name)
                if not options.keys() & {"literal", "code"}:
                    self.include(self, directive)
            case "literalinclude":
                self.refer_by("file", argument, name)
            case "image" | "figure":
                self.refer_by("image", argument, name)
            case "raw" if "html" in argument.text and content:
                self.html(content)
            case "glossary":
                content = self._glossary(content)
            case "default-role":
                self.default_role = argument.text
            case "contents":
                self.outline.names.add(normal_name(argument.text or "contents"))
            case "button-link":
                self.refer_by("url", argument, name)
            case "button-ref":
                self.refer_by(_KIND_OF_ROLE.get(directive.option("ref-type"), "any"), argument, name)
            case "autosummary" if "toctree" in options:
                self.outline.generated_folders.add(self.folder / directive.option("toctree"))
            case _ if name.startswith("auto"):
                self.refer_by("object", argument, name)
        if name not in _CODE:
            if name in _WITH_PROSE_ARGUMENT:
                self.blocks([argument])
            outer = self._within
            self._within = outer if name in WITHOUT_OWN_IDS else name
            self.blocks(content)
            self._within = outer

    def _options(self, directive: Directive) -> None:
        for option, value in directive.options.items():
            match option, directive.name:
                case "name" | "label", _:
                    self.outline.labels.add(normal_name(value.text))
                case ("file", "raw" | "csv-table") | ("diff", "literalinclude"):
                    self.refer_by("file", value, directive.name)
                    if directive.name == "raw":
                        self.outline.directives.add("raw :file:")
                case "target", "image" | "figure":
                    self.address(value, directive.name)
                case "link", "card" | "grid-item-card":
                    self.refer_by(_KIND_OF_ROLE.get(directive.option("link-type"), "url"), value, directive.name)

    def address(self, line: Line, via: str) -> None:
        """Read a URL, or the name of a target that has one."""
        if line.text.endswith("_") and not line.text.endswith("\\_") and not _HAS_SCHEME(line.text):
            self.refer("name", line.text.rstrip("_").strip("`"), (line.offset, line.offset + len(line.text)), via)
        else:
            self.refer_by("url", line, via)

    def _toctree(self, directive: Directive) -> None:
        for line in map(Line.stripped, directive.content):
            if "glob" in directive.options and re.search(r"[*?\[]", line.text) and not _TITLED.match(line.text):
                self.refer_by("url" if _HAS_SCHEME(line.text) else "glob", line, "toctree")
            elif line.text:
                self.titled("entry", Passage([line]), 0, len(line.text), "toctree")

    def _glossary(self, content: Sequence[Line]) -> list[Line]:
        """Note the terms, and return their definitions without the indent that Markdown would take for code."""
        margin, inner, *_ = *sorted({line.indent for line in content if line.text}), 0, 0
        definitions = []
        for line in content:
            if line.text and line.indent == margin and not line.text.lstrip().startswith((": ", ".. ")):
                term = line.text.partition(" : ")[0]  # what follows is its key in the index
                self.outline.terms.add(normal_name(plain_text(term)))
                definitions.append(line._replace(text=""))
            else:
                definitions.append(line.after(min(inner, len(line.text) - len(line.text.lstrip()))))
        return definitions


Include = Callable[[Reader, Directive], None]


def plain_text(markup: str) -> str:
    """Return the words of a title or a term, without roles, addresses and emphasis."""
    markup = re.sub(r"(?::[\w:+.-]+:|\{[\w:+.-]+\})(?=`)|\s*<[^<>`]*>(?=`_)|(?<=`)__?", "", markup)
    return re.sub(r"\\(.)|``(.+?)``|[`*]", r"\1\2", markup)
