"""Match paths against patterns in the syntax of `.gitignore`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from squeal.apps.check.generators.base import text_of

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
    """The paths that a repository leaves out, which are often written by a step before the build."""

    def __init__(self) -> None:
        self._matchers: dict[Path, Callable[[str], bool]] = {}

    def __contains__(self, path: Path) -> bool:
        # Unlike `Path`, `os.path` does not raise for a name that is too long.
        for folder in path.parents:
            if folder not in self._matchers:
                file = folder / ".gitignore"
                self._matchers[folder] = matcher(text_of(file) if os.path.isfile(file) else "")  # noqa: PTH113
            if self._matchers[folder](path.relative_to(folder).as_posix()):
                return True
            if os.path.exists(folder / ".git"):  # noqa: PTH110
                break
        return False
