"""What a check is asked, what it works with, and what it reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from squeal.apps.health import DEAD, Diagnosis
from squeal.document.occurrences import Scan

if TYPE_CHECKING:
    from squeal.apps.check.generators.base import Generator

BROKEN = (*DEAD, "missing_file", "missing_fragment", "undefined_label", "malformed")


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
    generator: str | None = None  # the only one to recognise

    def sure_address(self, problem: Diagnosis | None) -> str | None:
        return problem.new_address if problem and (problem.confidence or 0) >= self.min_confidence else None


class Source(NamedTuple):
    """A file or page whose links are checked."""

    name: str  # a path as the user would type it, or a URL
    scan: Scan
    is_file: bool
    generator: Generator | None = None  # whose rules a file follows
    page: Path | None = None  # in which its links are resolved: the file itself, or one that includes it
    data: bytes = b""  # of a file that may be repaired


class Target(NamedTuple):
    """The file or URL that a link leads to."""

    address: str  # an absolute path or a URL
    fragment: str
    is_file: bool


class Missing(NamedTuple):
    """A link that leads to no page, with the file that would have answered it, from which a repair starts."""

    address: str  # an absolute path
    fragment: str = ""
    reason: str = "no such file"


Destination = Target | Missing | Diagnosis | None  # None for what is not checked, such as mailto:


def local_path(to: Destination) -> Path | None:
    """Return the path that a link leads to, whether or not anything is there."""
    return Path(to.address) if isinstance(to, Missing) or (isinstance(to, Target) and to.is_file) else None


class Resolved(NamedTuple):
    source: Source
    destinations: dict[tuple[str, str], Destination]  # by reference and kind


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
    generators: list[str] = field(default_factory=list)  # whose rules were applied, such as MkDocs
    causes: list[list[LinkFinding]] = field(default_factory=list)  # the findings, grouped by target or by reason
