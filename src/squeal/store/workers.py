"""A pool of processes that read stored documents, so that work on many pages uses every core.

`parallel.py` decides when to use one.
"""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NamedTuple

from squeal.document import isolation
from squeal.document.problems import Kind
from squeal.document.worker import Worker
from squeal.store.bodies import PackedDocument

Batch = Sequence[tuple[PackedDocument, Sequence[Any]]]  # each document with the further arguments for it


class Outcome(NamedTuple):
    result: Any
    warnings: list[tuple[str, Kind]]


class Workers:
    """Workers that each run one function, which they are sent pickled."""

    def __init__(self, pickled_function: bytes, count: int) -> None:
        self._function = pickled_function
        self._workers = [Worker() for _ in range(count)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self._threads = ThreadPoolExecutor(count)  # each waits on a worker's pipes
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, batch: Batch) -> Future[list[Outcome] | None]:
        """Have a batch read. The answer is None if the function raised or its worker died."""
        return self._threads.submit(self._exchange, batch)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def _exchange(self, batch: Batch) -> list[Outcome] | None:
        worker = self._idle.get()
        try:
            return worker.call(_read_batch, sys.path, self._function, batch)
        except Exception:  # it has died, or its results are of a class that cannot be loaded here
            return None
        finally:
            self._idle.put(worker)


def _read_batch(path: list[str], function: bytes, batch: Batch) -> list[Outcome] | None:
    sys.path[:] = path  # the function may be from a module beside the user's script
    try:
        read = pickle.loads(function)
        return [_outcome(read, *task) for task in batch]
    except Exception:  # the parent runs the batch again, and so gets the error with its traceback
        return None


def _outcome(read: Callable[..., Any], packed: PackedDocument, arguments: Sequence[Any]) -> Outcome:
    warnings: list[tuple[str, Kind]] = []
    document = packed.unpacked()
    document.warn = lambda cause, kind=Kind.OTHER: warnings.append((cause, kind))
    with isolation.time_limit():  # which starts the worker's timer anew, so that it is for one document
        return Outcome(read(document, *arguments), warnings)
