"""Read, judge and repair local files. Each is parsed once, and the store is not involved."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from squeal.apps.check.disk import absolute, files_under, read
from squeal.apps.check.generators.base import Generator
from squeal.apps.check.generators.github import GitHub
from squeal.apps.check.projects import Projects
from squeal.apps.check.records import Missing, Options, Source, Target
from squeal.apps.export.destination import replacing
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Scan, Spelling
from squeal.errors import DataError
from squeal.formats.markup.files import decode, format_of
from squeal.formats.markup.rewriting import rewritten, unified_diff

_INDEX_FILES = ("index.html", "index.htm", "index.md", "README.md")
# The confidences of repairs, chosen by judgement, not tuned.
_SAME_PATH_BUT_FOR_CASE, _SAME_NAME, _NAME_ALONE, _WITHOUT_THE_FRAGMENT = 1.0, 0.9, 0.8, 0.5


class Files:
    """The files that were given, and those that they link to."""

    def __init__(self, paths: Sequence[Path], options: Options) -> None:
        self._paths, self._root, self._for_repair = paths, options.root, options.fix
        self._projects = Projects(options.generator)
        self._plain = GitHub(options.root and absolute(options.root), options.fix)

    def sources(
        self, on_unreadable: Callable[[str], None], on_unreadable_pdf: Callable[[str], None]
    ) -> Iterator[Source]:
        """Yield each file once. One that is not text is an error if it was named, and is only reported in a folder."""
        seen = set()
        for path in self._paths:
            for file in self._checkable(path) if path.is_dir() else [path]:
                status, page = file.stat(), absolute(file)
                if (identity := (status.st_dev, status.st_ino)) in seen:
                    continue
                seen.add(identity)
                generator = self._projects.owner(page) or self._plain
                try:
                    data = read(file) if self._for_repair else b""
                    yield Source(file.as_posix(), generator.scanned(page), True, generator, page, data)
                    for part, links in generator.included(page):
                        yield Source(Path(os.path.relpath(part)).as_posix(), Scan(links), True, generator, page)
                except DataError as error:
                    if file in self._paths:
                        raise
                    (on_unreadable_pdf if format_of(file.name) == "pdf" else on_unreadable)(str(error))

    def _checkable(self, folder: Path) -> Iterator[Path]:
        projects, top = self._projects, absolute(folder)
        is_wanted_anyway = any(map(projects.passes_over, (top, *top.parents)))
        for file in files_under(folder, lambda path: not is_wanted_anyway and projects.passes_over(absolute(path))):
            if format_of(file.name) or projects.owner(absolute(file)):
                yield file

    def problem(self, generator: Generator, target: Target | Missing) -> Diagnosis | None:
        if isinstance(target, Missing):
            return Diagnosis("missing_file", target.reason)
        if not os.path.exists(target.address):  # noqa: PTH110 (`Path.exists` raises for a name that is too long)
            return self._missing(generator, target)
        if not target.fragment:
            return None
        path = Path(target.address)
        file = next(filter(Path.is_file, (path, *(path / name for name in _INDEX_FILES))), None)
        try:
            return generator.fragment_problem(file, target.fragment) if file else None
        except DataError as error:
            return Diagnosis("unknown", str(error))

    def _missing(self, generator: Generator, target: Target) -> Diagnosis:
        address, name = target.address, Path(target.address).name
        namesakes = self._by_name.get(name.lower(), set()) if self._for_repair else set()
        for candidates, confidence, why in (
            ([path for path in namesakes if path.lower() == address.lower()], _SAME_PATH_BUT_FOR_CASE, "in other case"),
            ([] if name in _INDEX_FILES else list(namesakes), _SAME_NAME, "elsewhere"),
        ):
            if len(candidates) == 1:
                if self.problem(generator, target._replace(address=candidates[0])):
                    confidence, why = _WITHOUT_THE_FRAGMENT, f"{why}, without that fragment"
                elif confidence == _SAME_NAME and not target.fragment and not _is_same_branch(address, candidates[0]):
                    confidence = _NAME_ALONE
                return Diagnosis(
                    "missing_file", f"no such file, but one has that name {why}", candidates[0], confidence
                )
        return Diagnosis("missing_file", "no such file")

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        here = Path.cwd()
        folders = {self._root} if self._root else set()
        for path in self._paths:
            is_here = Path(os.path.normpath(path.absolute())).is_relative_to(here)
            folders.add(path if path.is_dir() else here if is_here else path.parent)
        by_name = defaultdict(set)
        for folder in folders:
            for file in files_under(folder):
                by_name[file.name.lower()].add(os.path.normpath(file.absolute()))
        return by_name


class Repair(NamedTuple):
    path: Path
    before: bytes
    after: bytes

    def diff(self) -> bytes:
        name = os.path.relpath(self.path.resolve(), Path.cwd().resolve())  # `patch` refuses a symlink
        return unified_diff(name.replace(os.sep, "/"), self.before, self.after)


def repair(source: Source, addresses: Mapping[Spelling, str]) -> Repair:
    decoded = decode(source.data, format_of(source.name))
    return Repair(Path(source.name), source.data, decoded.encode(rewritten(decoded.text, addresses)))


def write_repairs(repairs: Sequence[Repair], store_path: Path) -> None:
    """Replace each file in one step, or none of them if any has changed since it was read."""
    for path, before, _ in repairs:
        if read(path) != before:
            raise DataError(f"{path} changed while its links were checked, so nothing was written; run it again")
    for path, _, after in repairs:
        with replacing(path, store_path) as file:
            file.write(after)


def _is_same_branch(old: str, new: str) -> bool:
    """Tell whether it went up or down, or its folder moved whole. A namesake next door may be another version."""
    before, after = Path(old).parent, Path(new).parent
    return before.is_relative_to(after) or after.is_relative_to(before) or before.name == after.name
