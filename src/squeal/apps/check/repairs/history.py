"""Git's record of where files went: in commits, in the index, and by a move that it has not been told of."""

from __future__ import annotations

import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from squeal.apps.check.disk import read
from squeal.apps.check.git import NO_DIFF_PROGRAMS, run_git
from squeal.errors import DataError

MAX_COMMITS = 5_000
_STAGED, _UNSTAGED = sys.maxsize - 1, sys.maxsize  # the steps after the last commit
_CHANGES = ("--name-status", "-z", "--find-renames", "-l5000", "--diff-filter=ADR", *NO_DIFF_PROGRAMS)


class Change(NamedTuple):
    step: int  # the changes of one commit share it, and later ones have a higher one
    old: Path | None  # None for a file that was added
    new: Path | None  # None for one that was deleted
    similarity: int = 100  # in percent


class Rename(NamedTuple):
    path: Path
    similarity: int  # the lowest along a chain of renames


class History:
    def __init__(self, changes: list[Change]) -> None:
        self.departures: dict[Path, list[Change]] = defaultdict(list)
        self._arrivals: dict[Path, list[Change]] = defaultdict(list)
        for change in changes:
            if change.old:
                self.departures[change.old].append(change)
            if change.new:
                self._arrivals[change.new].append(change)

    def renamed(self, path: Path) -> Rename | None:
        """Follow the last file that had this path through all its renames. None if it was deleted, or never there."""
        change, similarity = next(reversed(self.departures.get(path, [])), None), 100
        while change and change.new:
            path, step, similarity = change.new, change.step, min(similarity, change.similarity)
            if not (change := next((later for later in self.departures.get(path, []) if later.step > step), None)):
                return Rename(path, similarity)
        return None

    def former_paths(self, path: Path) -> Iterator[Path]:
        """Yield the paths that a file has had, latest first."""
        change = next(reversed(self._arrivals.get(path, [])), None)
        while change and change.old:
            yield change.old
            arrivals, step = self._arrivals.get(change.old, []), change.step
            change = next((earlier for earlier in reversed(arrivals) if earlier.step < step), None)

    def stood_beside(self, gone: Path, other: Path) -> bool:
        """Tell whether `other` was already there when a file went, so that it is not that file under a new name."""
        departures, arrivals = self.departures.get(gone), self._arrivals.get(other)
        return bool(departures and arrivals and arrivals[-1].step < min(departures[-1].step, _STAGED))


def read_history(top: Path) -> History:
    """Read the history of the repository at `top`. Raises DataError if git cannot."""
    changes = list(_parsed(top, _git(top, "diff", "--cached", *_CHANGES), _STAGED))
    if _git(top, "rev-list", "--max-count=1", "--ignore-missing", "HEAD"):
        log = _git(top, "log", f"--max-count={MAX_COMMITS}", "--topo-order", "--reverse", "--format=%x00", *_CHANGES)
        changes = [*_parsed(top, log, 0), *changes]
    return History([*changes, *_unstaged(top)])


def _parsed(top: Path, output: list[str], step: int) -> Iterator[Change]:
    fields = iter(output)
    for field in fields:
        status = field.strip()
        if not status:
            step += 1  # a commit begins
        elif status == "A":
            yield Change(step, None, top / next(fields))
        elif status == "D":
            yield Change(step, top / next(fields), None)
        else:
            yield Change(step, top / next(fields), top / next(fields), int(status[1:]))


def _unstaged(top: Path) -> Iterator[Change]:
    """Pair each tracked file that is gone with the one untracked file that has the same bytes."""
    deleted = set(_git(top, "ls-files", "-z", "--deleted"))
    if not deleted:
        return
    entries = (entry.partition("\t") for entry in _git(top, "ls-files", "-z", "--stage"))
    blobs = {name: details.split()[1] for details, _, name in entries if name in deleted}
    suffixes = {Path(name).suffix for name in blobs}
    untracked = defaultdict(list)
    for name in _git(top, "ls-files", "-z", "--others", "--exclude-standard"):
        if Path(name).suffix in suffixes and (top / name).is_file():
            with suppress(DataError):
                untracked[_blob_name(read(top / name))].append(name)
    for name, blob in blobs.items():
        yield Change(_UNSTAGED, top / name, top / untracked[blob][0] if len(untracked[blob]) == 1 else None)


def _blob_name(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _git(top: Path, *arguments: str) -> list[str]:
    """Run git, and return the fields of its output."""
    output = run_git(top, *arguments)
    return output.removesuffix("\0").split("\0") if output else []
