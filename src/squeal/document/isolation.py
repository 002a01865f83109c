"""The limits of a worker process, and a way to run in one the code that a body could crash, stall or swell."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from squeal.errors import OperationalError

MAX_MEMORY = 2 * 2**30
MAX_SECONDS = 120  # of processor time for one body, so that a busy machine fails no page

TOO_MUCH_MEMORY = "the page takes too much memory to parse"
TOO_MUCH_TIME = f"the page takes more than {MAX_SECONDS} seconds to parse"
CRASHED = "the page crashed its parser"

_Result = TypeVar("_Result")
_is_worker = False


def become_worker() -> None:
    """Limit this process's memory, and let `in_worker` run its functions here."""
    global _is_worker
    _is_worker = True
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


def in_worker(function: Callable[[bytes], _Result], body: bytes) -> _Result:
    """Return `function(body)`, from a new worker unless this process is one. Raise ChildProcessError if that dies."""
    if _is_worker:
        return function(body)
    command = sys.executable, "-P", "-c", f"import {__name__} as isolation; isolation.answer_once()"
    worker = subprocess.run(command, input=pickle.dumps((function, body)), capture_output=True)
    if -worker.returncode in (signal.SIGINT, signal.SIGTERM):  # which says nothing about the body
        raise OperationalError("a worker process was stopped from outside")
    if worker.returncode:
        raise ChildProcessError(cause_of_death(worker.returncode))
    result: _Result = pickle.loads(worker.stdout)
    return result


def answer_once() -> None:
    become_worker()
    function, body = pickle.load(sys.stdin.buffer)
    with time_limit():
        pickle.dump(function(body), sys.stdout.buffer)
