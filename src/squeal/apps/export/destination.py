"""The file that an export writes."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from squeal.errors import OperationalError, ProgrammingError
from squeal.formats.rows import FORMATS

_OPTIONS = {
    ".warc.gz": ("site", "since", "latest"),
    ".warc": ("site", "since", "latest"),
    ".parquet": ("table", "query"),
    ".graphml": ("by",),
    ".gexf": ("by",),
    ".lake": (),
}


class Exported(NamedTuple):
    path: Path
    counts: dict[str, int]  # of what was written: "capture", "row", "node" and "edge", or a lake's tables


def extension_of(path: Path, options: Mapping[str, object]) -> str:
    """Also checks that the options which are set apply to that format."""
    extension = next((known for known in _OPTIONS if path.name.lower().endswith(known)), None)
    if extension is None:
        is_rows = path.suffix[1:].lower() in FORMATS
        hint = f"; for rows as text, use squeal query --format {path.suffix[1:].lower()}" if is_rows else ""
        choices = ", ".join(_OPTIONS)
        raise ProgrammingError(f"{path}: the extension names the format, and must be one of {choices}{hint}")
    for name, value in options.items():
        if value not in (None, False) and name not in _OPTIONS[extension]:
            formats = " and ".join(known for known, names in _OPTIONS.items() if name in names)
            raise ProgrammingError(f"the {name} option is for {formats}, not {extension}")
    return extension


@contextmanager
def replacing(path: Path, store_path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".squeal-{uuid.uuid4().hex}.tmp")
    try:
        if target.exists():
            _check_replaceable(path, store_path)
        file = temporary.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OperationalError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None


def _check_replaceable(path: Path, store_path: Path) -> None:
    if not path.is_file():
        raise ProgrammingError(f"cannot write {path}: it is not an ordinary file")
    parts = (Path(os.path.realpath(store_path) + ending) for ending in ("", "-wal", "-shm"))
    if any(part.exists() and path.samefile(part) for part in parts):
        raise ProgrammingError(f"cannot write {path}: it is the store itself")
