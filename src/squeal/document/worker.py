"""The one kind of worker process: it calls the functions that it is sent, within the limits of `isolation.py`.

A message is a pickle behind its length. This is a plain subprocess because `multiprocessing` would run the user's
script again in every worker. `Worker` waits for each answer, and `pages/parsers.py` awaits many on an event loop.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import struct
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import IO, Any, TypeVar

from squeal.document import isolation
from squeal.errors import OperationalError

COMMAND = (sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()")

_MARK = b"\0sql"  # which tells a message from what a start-up script of the user's Python may print
_HEADER = struct.Struct("<4sQ")
HEADER_SIZE = _HEADER.size

T = TypeVar("T")
_is_worker = False


class Worker:
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Return `function(*arguments)`. Raise ChildProcessError, with the cause, if the worker dies on it."""
        process = self._process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(frame((function, arguments)))
            process.stdin.flush()
            result: T = _receive(process.stdout)
        except (OSError, EOFError):
            if (status := process.wait()) == -signal.SIGTERM:  # which says nothing about the work
                raise OperationalError("a worker process was stopped from outside") from None
            raise ChildProcessError(isolation.cause_of_death(status)) from None
        except pickle.UnpicklingError as error:
            self.kill()
            raise OperationalError(f"a worker process cannot be used: {error}") from None
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # which closes its pipes
            pass


def in_worker(function: Callable[[bytes], T], body: bytes) -> T:
    """Return `function(body)`, from a new worker unless this process is one. Raise ChildProcessError if that dies."""
    if _is_worker:
        return function(body)
    with closing(Worker()) as worker:
        return worker.call(function, body)


def usable_cores() -> int:
    """Return how many cores this process may use, which in a container may be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def serve() -> None:
    """Answer calls until a pipe ends, as it does however the parent dies. An exception ends the worker."""
    global _is_worker
    _is_worker = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    isolation.limit_memory()
    gc.set_threshold(20_000)  # links and rows are many small objects, and none of them garbage
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a plug-in may print
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = _receive(sys.stdin.buffer)
            with isolation.time_limit():
                result = function(*arguments)
            replies.write(frame(result))
            replies.flush()


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _HEADER.pack(_MARK, len(data)) + data


def length_in(header: bytes) -> int:
    """Return the length of the message that follows a header."""
    mark, length = _HEADER.unpack(header)
    if mark != _MARK:
        raise pickle.UnpicklingError("Python prints something as it starts")
    return int(length)


def _receive(stream: IO[bytes]) -> Any:
    def read(size: int) -> bytes:
        if len(data := stream.read(size)) < size:
            raise EOFError
        return data

    return pickle.loads(read(length_in(read(HEADER_SIZE))))
