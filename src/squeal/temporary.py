"""Temporary files and folders. Those that a killed process leaves are removed by the next to make one in that folder.

Each is made and used under a lock on a file beside it. The system frees the locks of a process however it ends, so a
free lock means that the file is abandoned.
"""

from __future__ import annotations

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_PATTERN = ".squeal-" + "[0-9a-f]" * 32 + ".*"


@contextmanager
def temporary_path(folder: Path) -> Iterator[Path]:
    """Give an unused name in `folder`, and afterwards remove the file or folder that has it."""
    _remove_abandoned(folder)
    path = folder / f".squeal-{uuid.uuid4().hex}.tmp"
    lock = _lock_of(path)
    Path(lock.lock_file).touch()  # fails if the folder is missing, where filelock would make it
    try:
        with suppress(OSError):  # a file system without locks lets nobody else take this one either
            lock.acquire()
        yield path
    finally:
        _remove(path, lock)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Give an empty folder among the system's temporary files, which only this user can read."""
    with temporary_path(Path(tempfile.gettempdir())) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def _remove_abandoned(folder: Path) -> None:
    for path in {found.with_suffix(".tmp") for found in folder.glob(_PATTERN)}:
        lock = _lock_of(path)
        with suppress(OSError):  # it is in use, or another user's
            lock.acquire(blocking=False)
            _remove(path, lock)


def _lock_of(path: Path) -> BaseFileLock:
    from filelock import FileLock

    return FileLock(path.with_suffix(".lock"), thread_local=False)


def _remove(path: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
    # The lock's file goes while it is held, so that it cannot be another's by then. Windows removes no open file.
    if os.name == "nt":
        lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()
