"""What the checker asks of a site generator. Every path here is absolute, and has no `..` in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import ClassVar, Self

from squeal.apps.check import references
from squeal.apps.check.disk import read
from squeal.apps.check.records import Destination, Missing, Target
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.errors import DataError
from squeal.formats.files import errors_naming
from squeal.formats.markup.files import decode, format_of, scan, scan_file, unless_binary

FINE = Diagnosis("alive", "the generator provides it")  # for a link that works, though it leads to no source file

Download = Callable[[str], bytes]  # gives the body at a URL, or raises DataError with the reason


def no_download(url: str) -> bytes:
    raise DataError("the check is offline")


def unknown(reason: str) -> Diagnosis:
    """Say why a link cannot be judged. Findings are grouped by reason, so it names the cause and not the link."""
    return Diagnosis("unknown", reason)


def broken(reason: str, verdict: str = "missing_file") -> Diagnosis:
    """Report a link that no move of a file explains, such as one to an undefined label (a `missing_fragment`)."""
    return Diagnosis(verdict, reason)


def missing(path: Path, fragment: str = "", reason: str = "no such file") -> Missing:
    """Report a link to a page that is not there. `path` is where its source would be, with or without a suffix."""
    return Missing(str(path), fragment, reason)


def to_file(path: Path, fragment: str = "") -> Target:
    """Lead to a file or folder. The checker finds out whether it exists, and asks `fragment_problem` for the rest."""
    return Target(os.path.normpath(path), fragment, True)


class Generator:
    """One project, and the rules of the tool that builds it. The defaults are those of files that link by path."""

    title: ClassVar[str]  # as its makers write it

    def __init__(self, config: Path) -> None:
        self.config = config  # which identifies the project
        self.download: Download = no_download  # the checker gives its own before it resolves a link
        self._scans: dict[Path, Scan] = {}

    @classmethod
    def recognise(cls, config: Path, names: Collection[str]) -> Self | None:
        """Return the project that a file configures, or None if the file is another tool's.

        `names` are the entries of the file's folder. Raises DataError if the configuration cannot be read.
        """
        return cls(config)

    def owns(self, path: Path) -> bool:
        """Tell whether `scan` reads this file: a page, or a configuration file that holds links."""
        raise NotImplementedError

    def passes_over(self, path: Path) -> bool:
        """Tell whether a file or folder is not to be checked unless it is named: build output, templates, partials."""
        return False

    def scan(self, page: Path, text: str) -> Scan:
        """Return a page's links, its anchors as `targets`, and as `other_targets` why it may have more."""
        return scan(text, format_of(page.name), for_repair=True)

    def included(self, page: Path) -> Iterable[tuple[Path, list[Occurrence]]]:
        """Give the files that a page includes, with their links. Those are reported there, and resolved in the page."""
        return ()

    def is_included(self, path: Path) -> bool:
        """Tell whether some page shows this file in a way that a repair made by other rules could break."""
        return False

    def why_not_checked(self, path: Path) -> str | None:
        """Say why a file is passed over, if its author may well expect it to be checked."""
        return None

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        """Return where a link leads, which may depend only on the page, the reference and the kind.

        The answer is `to_file`, `missing`, `broken`, `unknown`, `FINE`, a URL's Target, or None to skip the link.
        A generator handles its own kinds of link here, and leaves the ordinary ones to this method.
        """
        if link.kind == "undefined" and "][" in link.reference:
            return unknown("no definition has that label, but the brackets may be prose")
        if link.kind == "undefined":
            return broken("no definition has that label", "undefined_label")
        reference = link.reference.strip(references.PADDING)
        if references.has_placeholder(reference):
            return None
        if references.has_host_or_scheme(reference):
            return references.absolute_url(reference)
        path, fragment = references.path_and_fragment(reference)
        return self.resolve_path(page, link, path, fragment) if path else to_file(page, fragment)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        """Resolve an ordinary link within the site. Its path is not empty, and is decoded."""
        if path.startswith("/"):
            return unknown("an absolute path may lead outside the site")
        return to_file(page.parent / path, fragment)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        """Judge a fragment of an existing file that one of the project's pages links to."""
        if not self.owns(path) and format_of(path.name) not in ("html", "markdown", "pdf"):
            return None
        found = self.scanned(path)
        problem = references.fragment_problem(found.targets, fragment)
        return unknown(found.other_targets) if problem and found.other_targets else problem

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        """Write a reference to `target` in the manner of `link`, without a fragment; None if there is no such way.

        It takes the place of the link's spelling up to any `#`, and only if `resolve` then leads to the target.
        """
        return references.relative_reference(str(target), str(page.parent), link.reference)

    def can_verify(self, page: Path, link: Occurrence) -> bool:
        """Tell whether these rules are surely the link's own. If not, a repair is only offered."""
        return True

    def is_table_of_contents(self, path: Path) -> bool:
        """Tell whether only the files that this one links to are built."""
        return False

    def add_page(self, path: Path) -> None:
        """Count a file among the pages, since a repair to the table of contents will make it one."""

    def scanned(self, path: Path) -> Scan:
        """Read and scan a file, and remember the result. Raises DataError if it cannot be read."""
        if path not in self._scans:
            data, format = read(path), format_of(path.name)
            with errors_naming(path):
                if self.owns(path):
                    text = decode(data, format).text
                    self._scans[path] = unless_binary(self.scan(path, text), text)
                else:
                    self._scans[path] = scan_file(data, format)
        return self._scans[path]
