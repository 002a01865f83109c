"""Read files and list folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from squeal.errors import DataError

MAX_FILE_BYTES = 100_000_000

_THIRD_PARTY = ("node_modules", "bower_components", "site-packages", "__pycache__", "venv", "vendor")


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise DataError(f"cannot check {path}: it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
            return file.read()
    except OSError as error:
        raise DataError(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from None


def absolute(path: Path | str) -> Path:
    """Return the path from the top, without `..`. Unlike `Path.resolve`, it does not follow symlinks."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def files_under(folder: Path, leave_out: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Yield the files in order, but for hidden folders, other people's packages and what is to be left out."""
    for parent, folders, names in os.walk(folder):
        visible = (name for name in folders if not name.startswith(".") and name not in _THIRD_PARTY)
        folders[:] = sorted(name for name in visible if not leave_out(Path(parent, name)))
        own = (name for name in sorted(names) if not name.startswith("._"))  # macOS keeps a file's attributes in ._NAME
        yield from (file for name in own if (file := Path(parent, name)).is_file() and not leave_out(file))
