"""One process at a time runs a given crawl of a store. The system frees the lock of a process that is killed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from squeal.pages.job import Job

_WAIT = 0.1  # seconds between looks at the cancellation


@contextmanager
def crawl_lease(store_path: Path, identity: str, job: Job) -> Iterator[None]:
    """Wait for any other process that runs the crawl with this identity, and keep the others waiting meanwhile."""
    lock = FileLock(f"{store_path.resolve()}-crawl-{identity[:16]}")  # a link to the store leads to the same lock
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_WAIT)
        except Timeout:
            job.on_status("waiting for another process that is running this crawl")
            job.notice("another process was running this crawl, so this one waited for it")
            job.check_cancelled()
    try:
        yield
    finally:
        with suppress(OSError):  # filelock tries again if the file that it has just locked was removed
            Path(lock.lock_file).unlink()
        lock.release()
