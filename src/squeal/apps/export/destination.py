"""Choose the format of an export, and write its file all at once or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from squeal.errors import OperationalError, ProgrammingError
from squeal.formats.rows import FORMATS
from squeal.temporary import temporary_path

FOLDER = "/"
PAGE_FORMATS = (".md", ".jsonl", FOLDER)

_OPTIONS = {
    ".warc.gz": ("site", "since", "latest"),
    ".warc": ("site", "since", "latest"),
    ".parquet": ("table", "query"),
    ".graphml": ("by",),
    ".gexf": ("by",),
    ".lake": (),
    **dict.fromkeys(PAGE_FORMATS, ("site", "query")),
}


class Exported(NamedTuple):
    path: Path
    counts: dict[str, int]  # of what was written: "capture", "row", "node", "edge", "page" and so on


def extension_of(written: str, options: Mapping[str, object]) -> str:
    """Return the extension that names the format, or FOLDER, and check that the options which are set apply to it."""
    path = Path(written)
    extension = next((known for known in _OPTIONS if path.name.lower().endswith(known)), None)
    is_folder = written.endswith(("/", os.sep)) or (written and (path.is_dir() or not path.suffix))
    if is_folder and extension in (None, *PAGE_FORMATS):
        extension = FOLDER
    if extension is None:
        is_rows = path.suffix[1:].lower() in FORMATS
        hint = f"; for rows as text, use squeal query --format {path.suffix[1:].lower()}" if is_rows else ""
        choices = ", ".join(map(_described, _OPTIONS))
        raise ProgrammingError(f"{path}: the extension names the format, and must be one of {choices}{hint}")
    for name, value in options.items():
        if value not in (None, False, ()) and name not in _OPTIONS[extension]:
            formats = " and ".join(_described(known) for known, names in _OPTIONS.items() if name in names)
            raise ProgrammingError(f"the {name} option is for {formats}, not {_described(extension)}")
    return extension


def _described(extension: str) -> str:
    return "/ (a folder of Markdown)" if extension == FOLDER else extension


@contextmanager
def draft_beside(target: Path, shown: Path) -> Iterator[Path]:
    """Give an unused name beside `target`, and remove whatever is left there. Errors name the path `shown`."""
    with explaining_failure(shown), temporary_path(target.parent) as draft:
        yield draft


@contextmanager
def explaining_failure(shown: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OperationalError(f"cannot write {shown}: {(error.strerror or str(error)).lower()}") from None


@contextmanager
def replacing(path: Path, store_path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is complete."""
    target = Path(os.path.realpath(path))
    with draft_beside(target, path) as draft:
        if target.exists():
            _check_replaceable(path, store_path)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _check_replaceable(path: Path, store_path: Path) -> None:
    if not path.is_file():
        raise ProgrammingError(f"cannot write {path}: it is not an ordinary file")
    parts = (Path(os.path.realpath(store_path) + ending) for ending in ("", "-wal", "-shm"))
    if any(part.exists() and path.samefile(part) for part in parts):
        raise ProgrammingError(f"cannot write {path}: it is the store itself")
