"""Find the project that each file belongs to, from the configuration files above it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from squeal.apps.check.generators import GENERATORS, generator_named
from squeal.apps.check.generators.base import Generator
from squeal.errors import DataError


class Projects:
    def __init__(self, only: str | None) -> None:
        self._generators = [generator_named(name) for name in GENERATORS if only in (None, name)]
        self._above: dict[Path, list[Generator]] = {}
        self._known: dict[tuple[str, Path], Generator] = {}

    def owner(self, file: Path) -> Generator | None:
        projects = self.at_or_above(file.parent)
        return next((each for each in projects if each.owns(file) and not _is_in_passed_folder(each, file)), None)

    def passes_over(self, path: Path) -> bool:
        return any(project.passes_over(path) for project in self.at_or_above(path.parent))

    def at_or_above(self, folder: Path) -> list[Generator]:
        """List the projects, nearest first, as far up as the top of the repository."""
        if folder not in self._above:
            names: set[str] = set()
            with suppress(OSError):
                names = set(os.listdir(folder))  # noqa: PTH208
            try:
                found = [project for each in self._generators if (project := each.recognise(folder, names))]
            except DataError as error:
                raise DataError(f"{error} (--generator none checks the files without it)") from None
            here = [self._known.setdefault((project.title, project.config), project) for project in found]
            is_top = ".git" in names or folder == folder.parent
            self._above[folder] = here if is_top else here + self.at_or_above(folder.parent)
        return self._above[folder]


def _is_in_passed_folder(project: Generator, file: Path) -> bool:
    inside = (folder for folder in file.parents if project.config.parent in folder.parents)
    return any(map(project.passes_over, inside))
