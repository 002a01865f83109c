"""What a check is asked, what it works with, and what it reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from squeal.apps.health import DEAD
from squeal.document.occurrences import Scan

BROKEN = (*DEAD, "missing_file", "missing_fragment", "malformed")


@dataclass(frozen=True)
class Options:
    root: Path | None
    ignore: tuple[str, ...]
    baseline: Path | None
    update_baseline: bool
    fix: bool
    write: bool
    max_pages: int
    min_confidence: float


class Source(NamedTuple):
    """A file or page whose links are checked."""

    name: str  # a path as the user would type it, or a URL
    scan: Scan
    is_file: bool
    data: bytes = b""  # of a file that may be repaired


class Target(NamedTuple):
    """The file or URL that a link leads to."""

    address: str  # an absolute path or a URL
    fragment: str
    is_file: bool


class LinkFinding(NamedTuple):
    """One occurrence of a link that is not simply alive."""

    source: str  # the file or page
    line: int
    link: str  # as written in a file; in full for a page
    verdict: str  # one of BROKEN, or moved, blocked or unknown
    reason: str
    new_link: str | None
    confidence: float | None  # in `new_link`


@dataclass
class CheckResult:
    findings: list[LinkFinding] = field(default_factory=list)
    failures: list[LinkFinding] = field(default_factory=list)  # those that fail the check and were not repaired
    files: int = 0
    pages: int = 0
    links: int = 0  # occurrences that were checked
    skipped: int = 0  # ignored, not HTTP, or on the Web while offline
    known: int = 0  # failures that the baseline lists; they are not among the findings
    repairs: int = 0  # links that `patch` changes
    patch: bytes = b""
    partial: list[str] = field(default_factory=list)  # why some links were not seen; empty for a complete check
