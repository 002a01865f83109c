"""Read local files and judge the links to them. Each is parsed once, and the store is not involved."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from squeal.apps.check.disk import Disk, absolute, files_under, read
from squeal.apps.check.generators.base import Generator
from squeal.apps.check.generators.github import GitHub
from squeal.apps.check.generators.static import StaticSite
from squeal.apps.check.projects import Projects
from squeal.apps.check.records import Missing, Options, Source, Target
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Scan
from squeal.errors import DataError
from squeal.formats.markup.files import format_of
from squeal.pages.job import Job

INDEX_FILES = ("index.html", "index.htm", "index.md", "README.md")
_MAX_NAMED = 5  # files in one notice


class Files:
    """The files that were given, and those that they link to."""

    def __init__(self, paths: Sequence[Path], options: Options, job: Job) -> None:
        self.paths, self._options, self._job = paths, options, job
        self._root = options.root and absolute(options.root)
        self.disk = Disk([Path.cwd(), *map(absolute, paths), *filter(None, [self._root])])
        self._projects = Projects(options.generator, self.disk)
        self._plain: dict[Path, tuple[StaticSite, GitHub]] = {}
        self._file_at = cache(lambda address: file_at(Path(address)))
        self._seen: set[tuple[int, int]] = set()
        self._passed_over: set[Path] = set()

    def sources(self) -> Iterator[Source]:
        """Yield each file once, and after it those that it includes."""
        for path in self.paths:
            is_folder = path.is_dir()
            site, github = self._plain_rules(absolute(path) if is_folder else absolute(path).parent)
            for file in self._checkable(path) if is_folder else [path]:
                page = absolute(file)
                yield from self._read(file, self._projects.owner(page) or (site if site.owns(page) else github))

    def stylesheet(self, source: Source, target: Target) -> Iterator[Source]:
        """Yield a stylesheet that a checked page uses. Others may be the input of a bundler, with paths of its own."""
        path = Path(target.address)
        is_inside = any(path.is_relative_to(absolute(given)) for given in self.paths)
        is_served = isinstance(source.generator, StaticSite) and not source.generator.why_unfinished(source.page)
        if source.generator and is_served and is_inside and self.disk.has(path) and path.suffix == ".css":
            name = os.path.join(Path(source.name).parent, os.path.relpath(path, absolute(source.name).parent))  # noqa: PTH118
            yield from self._read(Path(os.path.normpath(name)), source.generator)

    def problem(self, generator: Generator, target: Target | Missing) -> Diagnosis | None:
        if isinstance(target, Missing):
            return Diagnosis("missing_file", target.reason)
        if (spelling := self.disk.spelling_of(target.address)) != target.address:
            return Diagnosis("missing_file", "no such file" + ", but one has that name in other case" * bool(spelling))
        if not (target.fragment and (file := self._file_at(target.address))):
            return None
        try:
            return generator.fragment_problem(file, target.fragment)
        except DataError as error:
            return Diagnosis("unknown", str(error))

    def is_included(self, source: Source) -> bool:
        return source.is_file and self._projects.is_included(absolute(source.name))

    def mention_unchecked(self) -> None:
        """Name the files that were passed over though they look like pages."""
        by_reason = defaultdict(list)
        for path in sorted(self._passed_over):
            if reason := self._projects.why_not_checked(path):
                by_reason[reason].append(os.path.relpath(path))
        for reason, names in by_reason.items():
            more = f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)
            self._job.notice(f"not checked, since {reason}: {', '.join(names[:_MAX_NAMED])}{more}")

    def searched_folders(self) -> set[Path]:
        """Return the folders in which a missing file is looked for."""
        here, folders = Path.cwd(), {self._root} if self._root else set()
        for path in map(absolute, self.paths):
            folders.add(path if path.is_dir() else here if path.is_relative_to(here) else path.parent)
        return folders

    def nearby(self) -> list[Path]:
        return sorted({file for folder in self.searched_folders() for file in self._walk(folder, quietly=True)})

    def _read(self, file: Path, generator: Generator) -> Iterator[Source]:
        """Yield a file and its includes. One that is not text is an error if it was named, and else is reported."""
        status, page = file.stat(), absolute(file)
        if (identity := (status.st_dev, status.st_ino)) in self._seen:
            return
        self._seen.add(identity)
        try:
            data = self._contents(file)
            yield Source(file.as_posix(), generator.scanned(page), True, generator, page, data)
            for part, links in generator.included(page):
                name = part if file.is_absolute() else Path(os.path.relpath(part))
                yield Source(name.as_posix(), Scan(links), True, generator, page, self._contents(part))
        except DataError as error:
            if file in self.paths:
                raise
            # A folder may well hold an encrypted PDF, which its owner cannot mend, so that fails no check.
            (self._job.notice if format_of(file.name) == "pdf" else self._job.mark_partial)(str(error))

    def _contents(self, file: Path) -> bytes:
        return read(file) if self._options.fix else b""

    def _plain_rules(self, folder: Path) -> tuple[StaticSite, GitHub]:
        if (top := self._root or folder) not in self._plain:
            site = StaticSite(top, bool(self._root), self.disk, self._options.fix)
            self._plain[top] = site, GitHub(top, self._root, self.disk, self._projects.at_or_above)
        return self._plain[top]

    def _checkable(self, folder: Path) -> Iterator[Path]:
        for file in self._walk(folder):
            if format_of(file.name) not in (None, "css") or self._projects.owner(absolute(file)):
                yield file
        top = absolute(folder)
        yield from (folder / each.relative_to(top) for each in self._projects.hidden_configs() if top in each.parents)

    def _walk(self, folder: Path, quietly: bool = False) -> Iterator[Path]:
        """Yield the files that no project passes over, or all if the folder is itself build output or the like."""
        projects, top = self._projects, absolute(folder)
        projects.at_or_above(top)
        is_wanted_anyway = any(map(projects.passes_over, (top, *top.parents)))

        def leave_out(path: Path) -> bool:
            path = absolute(path)
            if not is_wanted_anyway and projects.passes_over(path):
                if not quietly:
                    self._passed_over.add(path)
                return True
            try:
                if path.is_dir():
                    projects.at_or_above(path)
            except DataError as error:
                if not quietly:
                    self._job.mark_partial(str(error))
                return True
            return False

        return files_under(folder, leave_out)


def file_at(path: Path) -> Path | None:
    """Return the file, or the one that is shown for a folder."""
    return path if path.is_file() else next(filter(Path.is_file, (path / name for name in INDEX_FILES)), None)
