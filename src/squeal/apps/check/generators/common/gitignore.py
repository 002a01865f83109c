"""Match paths against patterns in the syntax of `.gitignore`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from squeal.apps.check.disk import exists, text_if_any

IGNORED = "git ignores that path, so a step before the build may write it"


def matcher(patterns: str) -> Callable[[str], bool]:
    """Return a test of relative paths. As in git, a faulty pattern matches nothing."""
    valid = []
    for line in patterns.splitlines():
        with suppress(ValueError):
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid).match_file


class GitIgnored:
    """The paths that a project leaves out of git, which are often written by a step before the build."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._matchers: dict[Path, Callable[[str], bool]] = {}

    def __contains__(self, path: Path) -> bool:
        for folder in path.parents:
            if folder not in self._matchers:
                self._matchers[folder] = self._matcher_in(folder)
            if self._matchers[folder](path.relative_to(folder).as_posix()):
                return True
            if exists(folder / ".git"):
                break
        return False

    def _matcher_in(self, folder: Path) -> Callable[[str], bool]:
        """Read a folder's patterns. Those that ignore the whole project say nothing about which files it builds."""
        matches = matcher(text_if_any(folder / ".gitignore"))
        if folder in self._project.parents and matches(f"{self._project.relative_to(folder).as_posix()}/"):
            return matcher("")
        return matches
