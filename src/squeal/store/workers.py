"""Processes that read stored documents, so that work on many pages uses every core. `parallel.py` decides when.

They are plain subprocesses, because `multiprocessing` would run the user's script again in each.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

from squeal.document import isolation
from squeal.document.problems import Kind
from squeal.store.bodies import PackedDocument

Batch = Sequence[tuple[PackedDocument, Sequence[Any]]]  # each document with the further arguments for it

_COMMAND = (sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve()")


class Outcome(NamedTuple):
    result: Any
    warnings: list[tuple[str, Kind]]


class Workers:
    """Workers that each run one function, which they are sent pickled."""

    def __init__(self, pickled_function: bytes, count: int) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._threads = ThreadPoolExecutor(count)  # each waits on a worker's pipes
        self._function = pickled_function
        for _ in range(count):
            self._idle.put(self._start())

    def submit(self, batch: Batch) -> Future[list[Outcome] | None]:
        """Have a batch read. The answer is None if the function raised or its worker died."""
        return self._threads.submit(self._exchange, batch)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            with suppress(OSError), process:  # which closes its pipes
                pass

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._processes.append(process)
        return process

    def _exchange(self, batch: Batch) -> list[Outcome] | None:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            pickle.dump((sys.path, self._function, batch), process.stdin)
            process.stdin.flush()
            outcomes: list[Outcome] | None = pickle.load(process.stdout)
        except Exception:  # it has died, or has written something else, which can make pickle raise anything
            process.kill()
            outcomes = None
        finally:
            self._idle.put(process)
        return outcomes


def serve() -> None:
    """Answer batches until the parent's pipe ends, as it does however the parent dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    isolation.become_worker()
    gc.set_threshold(20_000)  # rows are many small objects, and none of them garbage
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a plug-in may print
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        while True:
            sys.path[:], function, batch = pickle.load(sys.stdin.buffer)
            try:
                read = pickle.loads(function)
                reply = pickle.dumps([_outcome(read, *task) for task in batch])
            except Exception:  # the parent runs the batch again, and so gets the error with its traceback
                reply = pickle.dumps(None)
            replies.write(reply)
            replies.flush()


def _outcome(read: Callable[..., Any], packed: PackedDocument, arguments: Sequence[Any]) -> Outcome:
    warnings: list[tuple[str, Kind]] = []
    document = packed.unpacked()
    document.warn = lambda cause, kind=Kind.OTHER: warnings.append((cause, kind))
    with isolation.time_limit():
        return Outcome(read(document, *arguments), warnings)
