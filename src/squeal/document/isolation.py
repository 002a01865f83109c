"""The limits of a worker process, which runs the code that a body could crash, stall or swell."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MAX_MEMORY = 2 * 2**30
MAX_SECONDS = 120  # of processor time for one body, so that a busy machine fails no page

TOO_MUCH_MEMORY = "the page takes too much memory to parse"
TOO_MUCH_TIME = f"the page takes more than {MAX_SECONDS} seconds to parse"
CRASHED = "the page crashed its parser"


def limit_memory() -> None:
    # openpyxl imports NumPy, whose threads would each reserve a part of the limit: on many cores, all of it.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with suppress(ImportError, ValueError, OSError):  # not every system has these
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


@contextmanager
def time_limit() -> Iterator[None]:
    """End this process if the block takes too long. The system does that, since native code cannot be interrupted."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def cause_of_death(exit_status: int | None) -> str:
    """Return what a body did to the worker that died on it. Native code aborts when it is refused memory."""
    if sys.platform != "win32":
        if exit_status == -signal.SIGPROF:
            return TOO_MUCH_TIME
        if exit_status in (1, -signal.SIGSEGV, -signal.SIGBUS, -signal.SIGFPE):  # 1 is for an exception
            return CRASHED
    return TOO_MUCH_MEMORY
