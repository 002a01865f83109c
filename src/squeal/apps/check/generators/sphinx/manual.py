"""The documents of a Sphinx project: which files they are, and what each holds once its includes are read."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from squeal.apps.check.disk import absolute, exists, files_under, text_of
from squeal.apps.check.generators.sphinx.conf import Conf
from squeal.apps.check.generators.sphinx.myst import MystReader
from squeal.errors import DataError
from squeal.formats.markup.directives import Directive, Reader
from squeal.formats.markup.outline import Line, Outline, Reference, normal_name, split_lines
from squeal.formats.markup.rst import RstReader

_EXTENSIONS_FOR_SUFFIX = {
    ".md": {"myst_parser", "myst_nb", "recommonmark", "m2r", "m2r2", "sphinx_mdinclude"},
    ".ipynb": {"myst_nb", "nbsphinx"},
    ".nblink": {"nbsphinx_link"},
}
_NOT_MARKUP = (".ipynb", ".nblink", ".py")
_NOT_SOURCES = ("exclude_patterns", "templates_path", "html_static_path", "html_extra_path")
_WILDCARDS = {"**": ".*", "*": "[^/]*", "?": "[^/]"}


class Manual:
    def __init__(self, conf: Conf, conf_file: Path, root: Path) -> None:
        self.conf, self.conf_file, self.root = conf, conf_file, root
        self.extensions = set(conf.strings("extensions"))
        self.suffixes = [*(conf.strings("source_suffix") or [".rst"])]
        for suffix, extensions in _EXTENSIONS_FOR_SUFFIX.items():
            if any(map(self.may_use, extensions)):
                self.suffixes.append(suffix)
        not_sources = (pattern for setting in _NOT_SOURCES for pattern in conf.strings_in_every_build(setting))
        self._excluded = any_glob([*(pattern.removeprefix("./") for pattern in not_sources), "_build", "**/_sources"])
        self._wanted = any_glob(conf.strings("include_patterns") or ["**"])
        self._outlines: dict[Path, Outline] = {}
        self._including: list[Path] = []

    def may_use(self, extension: str) -> bool:
        return extension in self.extensions or self.conf.is_computed("extensions")

    def path(self, target: str, folder: Path) -> Path:
        """A path that begins with `/` starts at the top of the sources."""
        return absolute(self.root / target.lstrip("/") if target.startswith("/") else folder / target)

    def document_path(self, target: str, folder: Path) -> Path:
        """Sphinx joins the names of documents under `/`, so a `..` above the top of the sources is dropped."""
        if not folder.is_relative_to(self.root):
            return self.path(target, folder)
        name = posixpath.join("/", folder.relative_to(self.root).as_posix(), target)
        return self.path(posixpath.normpath(name), folder)

    def is_excluded(self, path: Path) -> bool:
        return self.root in path.parents and bool(self._excluded.fullmatch(path.relative_to(self.root).as_posix()))

    def without_suffix(self, path: Path) -> Path:
        suffix = next(filter(path.name.endswith, self.suffixes), "")
        return path.parent / path.name.removesuffix(suffix)

    def name(self, page: Path) -> str:
        return self.without_suffix(page).relative_to(self.root).as_posix()

    @cached_property
    def documents(self) -> dict[Path, Path]:
        """The source of each document, by its path without the suffix."""
        return {self.without_suffix(file): file for file in self._sources(self.root, {self.root.resolve()})}

    def _sources(self, top: Path, seen: set[Path]) -> Iterable[Path]:
        linked = []

        def leave_out(path: Path) -> bool:
            if self.is_excluded(path):
                return True
            if path.is_symlink() and path.is_dir():  # Sphinx follows these
                linked.append(path)
            return False

        for file in files_under(top, leave_out):
            is_wanted = self._wanted.fullmatch(file.relative_to(self.root).as_posix())
            if is_wanted and file.name.endswith(tuple(self.suffixes)):
                yield file
        for folder in linked:
            if not any(each.is_relative_to(folder.resolve()) for each in seen):
                yield from self._sources(folder, {*seen, folder.resolve()})

    def is_page(self, path: Path) -> bool:
        return path.name.endswith(tuple(self.suffixes)) and self.documents.get(self.without_suffix(path)) == path

    def is_readable(self, page: Path) -> bool:
        return page.suffix not in _NOT_MARKUP

    @cached_property
    def outlines(self) -> dict[Path, Outline]:
        outlines = {}
        for page in self.documents.values():
            try:
                outlines[page] = self.outline(page)
            except DataError:  # which is reported when the page itself is checked
                outlines[page] = Outline(unread=[page.name])
        return outlines

    @cached_property
    def includers(self) -> dict[Path, list[Path]]:
        """The pages that include each file."""
        includers = defaultdict(list)
        for page, outline in self.outlines.items():
            for part in outline.parts:
                includers[part].append(page)
        return dict(includers)

    @cached_property
    def references(self) -> list[Reference]:
        return [reference for outline in self.outlines.values() for reference in outline.references]

    @cached_property
    def directives(self) -> set[str]:
        return {name for outline in self.outlines.values() for name in outline.directives}

    @cached_property
    def arguments(self) -> set[str]:
        return {argument for outline in self.outlines.values() for argument in outline.arguments}

    @cached_property
    def labels(self) -> set[str]:
        labels = {"genindex", "modindex", "py-modindex", "search"}
        has_prefix = self.conf.get("autosectionlabel_prefix_document")
        for page, outline in self.outlines.items():
            labels |= outline.labels
            if "sphinx.ext.autosectionlabel" in self.extensions:
                prefix = f"{self.name(page)}:" if has_prefix else ""
                labels.update(reference_key(prefix + title) for title in outline.titles)
        return set(map(reference_key, labels))

    @cached_property
    def terms(self) -> set[str]:
        return {reference_key(term) for outline in self.outlines.values() for term in outline.terms}

    def outline(self, page: Path) -> Outline:
        if page not in self._outlines:
            try:
                self._outlines[page] = self._read(page)
            except RecursionError:
                raise DataError("its blocks are nested too deeply to read") from None
            finally:
                self._including.clear()
        return self._outlines[page]

    def _read(self, page: Path) -> Outline:
        outline = Outline()
        if not self.is_readable(page):
            outline.directives.add(page.suffix)
        elif self._is_markdown(page):
            MystReader(outline, page, page.parent, self._include).blocks(split_lines(text_of(page)))
        else:
            reader = RstReader(outline, self.conf_file, page.parent, self._include, self.conf.text("default_role"))
            for setting in ("rst_prolog", "rst_epilog"):
                reader.blocks(split_lines(self.conf.text(setting)))
            reader.file = page
            reader.blocks(split_lines(text_of(page)))
        return outline

    def _is_markdown(self, page: Path) -> bool:
        parsers = self.conf.get("source_suffix")
        parser = parsers.get(page.suffix) if isinstance(parsers, dict) else None
        return page.suffix in (".md", ".markdown") or parser in ("markdown", "myst-nb")

    def _include(self, outer: Reader, directive: Directive) -> None:
        """Read an included file into the page. Its paths start at the page, as if it were written there."""
        file, outline = self.path(directive.argument.text, outer.folder), outer.outline
        lines = None
        with suppress(DataError, ValueError):
            if exists(file) and file not in self._including:
                lines = _included_lines(text_of(file), directive)
        if lines is None:
            outline.unread.append(directive.argument.text)
            return
        parser = "markdown" if directive.name == "mdinclude" else directive.option("parser").lower()
        reader_type = (MystReader if re.search("myst|mark", parser) else RstReader) if parser else type(outer)
        reader = reader_type(outline, file, outer.folder, self._include, outer.default_role)
        reader.included_by = directive
        outline.parts.add(file)
        self._including.append(file)
        reader.blocks(lines)
        self._including.pop()


def _included_lines(text: str, directive: Directive) -> list[Line] | None:
    """Return the part that the options select, or None if the text that marks it is not there."""
    starts = [*(line.offset for line in split_lines(text)), len(text)]
    first, last = (int(value) if (value := directive.option(name)) else None for name in ("start-line", "end-line"))
    chosen = range(len(starts) - 1)[first:last]
    start, end = starts[chosen.start], starts[chosen.stop]
    if marker := directive.option("start-after"):
        if (found := text.find(marker, start, end)) < 0:
            return None
        start = found + len(marker)
    if (marker := directive.option("end-before")) and (end := text.find(marker, start, end)) < 0:
        return None
    return split_lines(text[start:end], start)


def reference_key(label: str) -> str:
    return re.sub(r"\\(.)", r"\1", normal_name(label))


def any_glob(patterns: Iterable[str]) -> re.Pattern[str]:
    """Compile Sphinx's patterns, in which `*` stops at a slash and `**` does not."""

    def translated(found: re.Match[str]) -> str:
        if members := found["members"]:
            return f"[{'^/' if found['negated'] else ''}{'-'.join(map(re.escape, members.split('-')))}]"
        return _WILDCARDS.get(found[0]) or re.escape(found[0])

    pieces = re.compile(r"\[(?P<negated>!)?(?P<members>[^\]]+)\]|\*\*|.")
    try:
        return re.compile("|".join(pieces.sub(translated, pattern.rstrip("/")) for pattern in patterns))
    except re.error as error:
        raise DataError(f"a pattern of file names cannot be read: {error}") from None
