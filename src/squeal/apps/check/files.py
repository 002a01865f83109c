"""Read, judge and repair local files. Each is parsed once, and the store is not involved."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from squeal.apps.check.records import Source, Target
from squeal.apps.check.references import fragment_problem
from squeal.apps.export.destination import replacing
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Spelling
from squeal.errors import DataError
from squeal.formats.files import errors_naming
from squeal.formats.markup.files import decode, format_of, scan_file
from squeal.formats.markup.rewriting import rewritten, unified_diff

MAX_FILE_BYTES = 100_000_000

_THIRD_PARTY = ("node_modules", "bower_components", "site-packages", "__pycache__", "venv", "vendor")
_INDEX_FILES = ("index.html", "index.htm", "index.md", "README.md")
# The confidences of repairs, chosen by judgement, not tuned.
_SAME_PATH_BUT_FOR_CASE, _SAME_NAME, _NAME_ALONE, _WITHOUT_THE_FRAGMENT = 1.0, 0.9, 0.8, 0.5


class Files:
    """The files that were given, and those that they link to."""

    def __init__(self, paths: Sequence[Path], root: Path | None, for_repair: bool) -> None:
        self._paths, self._root, self._for_repair = paths, root, for_repair
        self._targets: dict[str, set[str] | None] = {}

    def sources(
        self, on_unreadable: Callable[[str], None], on_unreadable_pdf: Callable[[str], None]
    ) -> Iterator[Source]:
        """Yield each file once. One that is not text is an error if it was named, and is only reported in a folder."""
        seen = set()
        for path in self._paths:
            for file in (file for file in _files_under(path) if format_of(file.name)) if path.is_dir() else [path]:
                data, status = read(file), file.stat()
                if (identity := (status.st_dev, status.st_ino)) not in seen:
                    seen.add(identity)
                    try:
                        with errors_naming(file):
                            found = scan_file(data, format_of(file.name), self._for_repair)
                    except DataError as error:
                        if file in self._paths:
                            raise
                        (on_unreadable_pdf if format_of(file.name) == "pdf" else on_unreadable)(str(error))
                        continue
                    self._targets[os.path.normpath(file.absolute())] = found.targets
                    yield Source(file.as_posix(), found, True, data if self._for_repair else b"")

    def problem(self, target: Target) -> Diagnosis | None:
        address = target.address
        if address not in self._targets:
            if not os.path.exists(address):  # noqa: PTH110 (`Path.exists` raises for a name that is too long)
                return self._missing(target)
            if not target.fragment:
                return None
            if Path(address).is_dir():
                index = next(filter(Path.is_file, (Path(address, name) for name in _INDEX_FILES)), None)
                return self.problem(target._replace(address=str(index))) if index else None
            try:
                self._targets[address] = _targets_in(Path(address))
            except DataError as error:
                return Diagnosis("unknown", str(error))
        if not target.fragment:
            return None
        return fragment_problem(self._targets[address], target.fragment, any_case=format_of(address) == "markdown")

    def _missing(self, target: Target) -> Diagnosis:
        address, name = target.address, Path(target.address).name
        namesakes = self._by_name.get(name.lower(), set()) if self._for_repair else set()
        for candidates, confidence, why in (
            ([path for path in namesakes if path.lower() == address.lower()], _SAME_PATH_BUT_FOR_CASE, "in other case"),
            ([] if name in _INDEX_FILES else list(namesakes), _SAME_NAME, "elsewhere"),
        ):
            if len(candidates) == 1:
                if self.problem(target._replace(address=candidates[0])):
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
            for file in _files_under(folder):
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


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise DataError(f"cannot check {path}: it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
            return file.read()
    except OSError as error:
        raise DataError(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from None


def _targets_in(path: Path) -> set[str] | None:
    format = format_of(path.name)
    has_targets = format in ("html", "markdown", "pdf") and path.is_file()
    with errors_naming(path):
        return scan_file(read(path), format).targets if has_targets else None


def _files_under(folder: Path) -> Iterable[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _THIRD_PARTY)
        own = (name for name in sorted(names) if not name.startswith("._"))  # macOS keeps a file's attributes in ._NAME
        yield from filter(Path.is_file, (Path(parent, name) for name in own))
