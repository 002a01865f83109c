"""The ways in which a MkDocs page includes a file: snippets, include-markdown, `{!file!}` and Jinja's `include`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from squeal.apps.check.disk import absolute, is_file, text_of
from squeal.apps.check.generators.common.includes import Include, Part, lines_of
from squeal.apps.check.generators.mkdocs.settings import Settings, text, texts
from squeal.apps.check.references import has_host_or_scheme
from squeal.document.occurrences import Lines, Occurrence

_SNIPPETS = re.compile(
    r"""^(?P<indent>[ \t]*+)-++8<-++(?:[ \t]++(?P<quote>["'])(?P<one>.+)(?P=quote)"""
    r"|\r?\n(?P<many>(?:.*\n)*?)[ \t]*-+8<-+)(?=\r?$)"
    r"|^.*?(?<![;-])-++8<-++[ \t]++\[ *(?:start|end) *:[ \w-]*\].*\n?",  # the mark of a section, which is dropped
    re.MULTILINE,
)
_SNIPPET = re.compile(r"(?P<name>.*?)(?::(?P<lines>[-\d:,]*)|:(?P<section>[\w-]+))?")
_RANGE = re.compile(r"(?:^|,)(-?\d{1,9})?(?::(-?\d{1,9})?)?")
_JINJA_STYLE = re.compile(
    r"""\{[%!]-?\s*(?P<verb>include(?:-markdown)?)\s+(["'])(?P<name>[^\n"']++)\2(?P<options>.{0,999}?)[%!]\}""",
    re.DOTALL,
)
_OPTION = re.compile(r"""([\w-]+)=(?:"((?:\\"|[^"])*)"|'((?:\\'|[^'])*)'|(\S+))""")
_EXCLAIMED = re.compile(r"(?<!\\)\{![>+-]? *(?!include)(?P<name>[^\s!|]++)[^\n!]*+!(?:lines=[^}\n]*)?\}")


class Includes:
    def __init__(self, settings: Settings, page: Path) -> None:
        self._settings, self._page = settings, page
        self.rebased: set[Path] = set()  # the files whose links start from their own folder, not from the page's

    def appended(self) -> list[Path]:
        names = texts(self._settings.extensions.get("pymdownx.snippets", {}).get("auto_append"))
        return [file for name in names if (file := _first_file(self._snippet_folders(), name))]

    def find(self, file: Path, source: str) -> Iterator[Include]:
        extensions, plugins = self._settings.extensions, self._settings.plugins
        if "pymdownx.snippets" in extensions and "8<" in source:
            for found in _SNIPPETS.finditer(source):
                yield from self._snippets(found)
        if "include-markdown" in plugins or "macros" in plugins:
            yield from (self._jinja_style(file, found) for found in _JINJA_STYLE.finditer(source))
        for name in extensions.keys() & {"mdx_include", "markdown_include.include"}:
            folders = [self._settings.top / text(extensions[name].get("base_path")), file.parent]
            for found in _EXCLAIMED.finditer(source):
                target = _first_file(folders, found["name"])
                yield Include(*found.span(), [Part(target)] if target else [], is_complete=bool(target))

    def _snippet_folders(self) -> list[Path]:
        settings = self._settings
        variables = {"$config_dir": settings.folder, "$docs_dir": settings.docs, "": self._page.parent}
        folders = []
        for base in texts(settings.extensions.get("pymdownx.snippets", {}).get("base_path")) or ["."]:
            first, _, rest = base.partition("/")
            folder = variables[first] / rest if first in variables and base[:1] != "/" else settings.top / base
            folders.append(folder.parent if folder.is_file() else folder)
        return folders

    def _snippets(self, found: re.Match[str]) -> Iterator[Include]:
        if found["one"]:
            yield self._snippet(found, found.end("indent"), found.end(), found["one"].strip())
        elif found["many"] is None:
            yield Include(*found.span(), [])
        else:
            yield Include(found.start(), found.start("many"), [])
            for line in re.finditer(r"\S(?:.*\S)?", found["many"]):
                start = found.start("many") + line.start()
                yield self._snippet(found, start, start + len(line[0]), line[0])
            yield Include(found.end("many"), found.end(), [])

    def _snippet(self, found: re.Match[str], start: int, end: int, written: str) -> Include:
        if written.startswith(";") or (has_host_or_scheme(written) and "//" in written):
            return Include(start, end, [], is_complete=written.startswith(";"))
        snippet = _SNIPPET.fullmatch(written)
        assert snippet
        if not (file := _first_file(self._snippet_folders(), snippet["name"].strip())):
            return _missing(found.string, start, end, snippet["name"])
        if snippet["section"]:
            opening, closing = (rf"8<-+[ \t]+\[ *{side} *: *{snippet['section']} *\]" for side in ("start", "end"))
            parts = _between(file, rf"{opening}.*\n", rf"(?m:^.*{closing})")
        elif snippet["lines"]:
            ranges = [[int(number) if number else None for number in pair] for pair in _RANGE.findall(snippet["lines"])]
            parts = [lines_of(file, first, last) for first, last in ranges]
        else:
            parts = [Part(file)]
        return Include(start, end, parts, found["indent"])

    def _jinja_style(self, file: Path, found: re.Match[str]) -> Include:
        settings, name = self._settings, found["name"]
        if has_host_or_scheme(name) or re.search(r"[*?\[{]", name):
            return Include(*found.span(), [], is_complete=False)
        include_dir = settings.folder / text(settings.plugins.get("macros", {}).get("include_dir"))
        folders = [file.parent] if name.startswith(("./", "../")) else [settings.docs, file.parent, include_dir]
        if not (target := _first_file(folders, name)):
            if found["verb"] == "include":  # which may be only an example of a template
                return Include(*found.span(), [], is_complete=False)
            return _missing(found.string, *found.span(), name)
        options = settings.plugins.get("include-markdown", {}) | {
            key.replace("-", "_"): "".join(values) for key, *values in _OPTION.findall(found["options"])
        }
        if found["verb"] == "include-markdown" and options.get("rewrite_relative_urls") not in (False, "false"):
            self.rebased.add(target)
        opening, closing = (re.escape(text(options.get(side))).replace(r"\\n", r"\r?\n") for side in ("start", "end"))
        before = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
        parts = _between(target, opening, closing) or [Part(target)]
        return Include(*found.span(), parts, "" if before.strip() else before)


def _first_file(folders: Iterable[Path], name: str) -> Path | None:
    return next(filter(is_file, (absolute(folder / name) for folder in folders)), None)


def _missing(source: str, start: int, end: int, name: str) -> Include:
    return Include(start, end, [], link=Occurrence(name, Lines(source).number(start), kind="missing include"))


def _between(file: Path, opening: str, closing: str) -> list[Part]:
    """Return the stretches between two patterns. An empty one stands for that end of the file."""
    pattern = rf"{opening or '^'}((?s:.*?))(?:{closing or '(?!)'}|\Z)"
    return [Part(file, *found.span(1)) for found in re.finditer(pattern, text_of(file))]
