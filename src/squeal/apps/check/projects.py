"""Find the project that each file belongs to, from the configuration files above it."""

from __future__ import annotations

import re
from pathlib import Path

from squeal.apps.check.disk import Disk
from squeal.apps.check.generators import GENERATORS, load_generator
from squeal.apps.check.generators.base import Generator
from squeal.errors import DataError

_MAY_HOLD_A_SITE = re.compile(r"[\w-]*(?:site|doc|www|web|hugo)[\w-]*", re.IGNORECASE).fullmatch


class Projects:
    """The projects that have been found so far. If `only` is given, no other generator is recognised."""

    def __init__(self, only: str | None, disk: Disk) -> None:
        self._disk = disk
        self._generators = [name for name in GENERATORS if only in (None, name)]
        self._above: dict[Path, list[Generator]] = {}
        self._known: dict[tuple[str, Path], Generator] = {}

    def owner(self, file: Path) -> Generator | None:
        projects = self.at_or_above(file.parent)
        return next((each for each in projects if each.owns(file) and not _is_in_passed_folder(each, file)), None)

    def hidden_configs(self) -> list[Path]:
        """List the configuration files that hold links, and are in a folder such as `.config`."""
        hidden = (each for each in self._known.values() if each.config.parent.name.startswith("."))
        return [project.config for project in hidden if project.owns(project.config)]

    def passes_over(self, path: Path) -> bool:
        return any(project.passes_over(path) for project in self.at_or_above(path.parent))

    def is_included(self, file: Path) -> bool:
        return any(project.is_included(file) for project in self._known.values())

    def why_not_checked(self, file: Path) -> str | None:
        return next(filter(None, (project.why_not_checked(file) for project in self.at_or_above(file.parent))), None)

    def at_or_above(self, folder: Path) -> list[Generator]:
        """List the projects, nearest first, as far up as the top of the repository."""
        if folder not in self._above:
            names = self._disk.names_in(folder)
            try:
                found = [project for each in self._generators if (project := self._recognise(each, folder))]
            except DataError as error:
                raise DataError(f"{error} (--generator none checks the files without it)") from None
            here = [self._known.setdefault((project.title, project.config), project) for project in found]
            is_top = ".git" in names or folder == folder.parent
            self._above[folder] = here if is_top else here + self.at_or_above(folder.parent)
        return self._above[folder]

    def _recognise(self, generator: str, folder: Path) -> Generator | None:
        """Return the project that is configured in a folder or, for some generators, in one such as its `website/`."""
        registration, places = GENERATORS[generator], [folder]
        places += (folder / name for name in registration.also_in if name in self._disk.names_in(folder))
        if registration.may_be_beside_pages:
            places += (folder / name for name in sorted(filter(_MAY_HOLD_A_SITE, self._disk.names_in(folder))))
        for place in places:
            names = self._disk.names_in(place)
            config = next((name for name in registration.configs if name in names), None)
            if config and (project := load_generator(generator).recognise(place / config, names)):
                return project
        return None


def _is_in_passed_folder(project: Generator, file: Path) -> bool:
    inside = (folder for folder in file.parents if project.config.parent in folder.parents)
    return any(map(project.passes_over, inside))
