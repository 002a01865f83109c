"""The few things that a lake needs of a file system."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from squeal.errors import NotSupportedError
from squeal.formats.parquet import require_pyarrow
from squeal.temporary import temporary_path


class Files(Protocol):
    """A lake's file system. Paths are relative to the lake. A failure is an OSError."""

    location: str

    def names(self, folder: str) -> list[str]:
        """List a folder. One that does not exist is empty."""

    def read(self, path: str) -> bytes: ...

    def create(self, path: str, data: bytes) -> None:
        """Write a file atomically. Raises FileExistsError rather than replace a file."""

    def remove(self, folder: str) -> None: ...


def is_uri(location: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", location))


def is_on_this_machine(location: str) -> bool:
    return not is_uri(location) or location.startswith("file:")


def arrow_file_system(location: str) -> tuple[Any, str]:
    """Return pyarrow's file system for `location`, and the path in it."""
    arrow = require_pyarrow()
    from pyarrow import fs

    if not is_uri(location):
        return fs.LocalFileSystem(), Path(location).expanduser().absolute().as_posix()
    try:
        system, path = fs.FileSystem.from_uri(re.sub("^s3[an]:", "s3:", location))
    except arrow.ArrowException as error:
        raise NotSupportedError(f"pyarrow cannot open {location}: {error}") from None
    return system, path.rstrip("/")


class ArrowFiles:
    """Files that are read wherever pyarrow can read, and written on this machine."""

    def __init__(self, location: str) -> None:
        self.system, self.root = arrow_file_system(location)
        self.location = location if is_uri(location) else self.root

    def names(self, folder: str) -> list[str]:
        from pyarrow.fs import FileSelector

        selector = FileSelector(f"{self.root}/{folder}", allow_not_found=True)
        return sorted(found.base_name for found in self.system.get_file_info(selector))

    def read(self, path: str) -> bytes:
        with self.system.open_input_stream(f"{self.root}/{path}") as file:
            return bytes(file.read())

    def create(self, path: str, data: bytes) -> None:
        target = Path(self.root, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary_path(target.parent) as draft:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.link(draft, target)  # unlike a rename, it never replaces

    def remove(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            self.system.delete_dir(f"{self.root}/{folder}")
