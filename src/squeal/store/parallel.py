"""Apply a function to many stored documents: here while that is quick, and then on every core.

This is the one path for work that is derived from pages. Results come in order, and only a few are in memory at a time.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from squeal.document import Document
from squeal.document.worker import usable_cores
from squeal.store.bodies import load_documents, packed_document
from squeal.store.database import Store

if TYPE_CHECKING:
    from concurrent.futures import Future

    from squeal.store.workers import Batch, Outcome

T = TypeVar("T")
Task = tuple[Any, ...]  # a document's id, and then the further arguments for it

# Seconds. The trial shows how long the rest would take, which must be several times the cost of starting workers.
_TRIAL, _WORTH_SHARING = 0.05, 1.0
_BATCH_SECONDS = 0.05  # of work in one message to a worker
_MAX_BATCH = 64  # documents
_FEWEST_BATCHES = 50  # so that the workers end at about the same time
_BETWEEN_REPORTS = 0.2


class Progress(Protocol):
    """What long work needs of a job."""

    def check_cancelled(self) -> None: ...

    @property
    def on_status(self) -> Callable[[str], None]: ...


def read_documents(
    store: Store,
    job: Progress,
    read: Callable[..., T],
    tasks: Sequence[Task],
    *,
    doing: str = "reading",
    load: Callable[[int], Document | None] | None = None,
    warn: Callable[..., None] = lambda *_: None,
) -> Generator[tuple[int, T]]:
    """Yield each task's place in `tasks` with `read(document, *arguments)`, unless its document is gone.

    `read` and its result must be picklable for it to run elsewhere. `load` may give documents that are parsed already,
    and `warn` gets the URL and the arguments of each `Document.warn` in a worker.
    """
    load = load or (lambda document_id: dict(load_documents(store, [document_id])).get(document_id))

    def here(places: Sequence[int]) -> Iterator[tuple[int, T]]:
        for place in places:
            job.check_cancelled()
            if document := load(tasks[place][0]):
                yield place, read(document, *tasks[place][1:])

    def results() -> Iterator[tuple[int, T]]:
        yield from here(range(len(tasks))[:1])  # not timed, as it may have to import a reader
        spent, quickest, may_share = 0.0, _BATCH_SECONDS, usable_cores() > 1
        for timed, place in enumerate(range(1, len(tasks))):
            if may_share and spent >= _TRIAL and spent / max(timed, 1) * (len(tasks) - place) >= _WORTH_SHARING:
                if function := _pickled(read):
                    # Not by the mean, which one large page or a late import would raise many times over.
                    most = min(_MAX_BATCH, 1 + len(tasks) // _FEWEST_BATCHES)
                    size = min(most, round(_BATCH_SECONDS / max(quickest, 1e-6)))
                    yield from _in_workers(store, job, function, tasks, range(place, len(tasks)), size, here, warn)
                    return
                may_share = False
            began = time.perf_counter()
            found = list(here([place]))
            taken = time.perf_counter() - began
            spent, quickest = spent + taken, min(quickest, taken)
            yield from found

    reported = time.monotonic()
    for place, result in results():
        if time.monotonic() - reported > _BETWEEN_REPORTS:
            job.on_status(f"{doing}: {place:,} of {len(tasks):,} pages")
            reported = time.monotonic()
        yield place, result


def _in_workers(
    store: Store,
    job: Progress,
    function: bytes,
    tasks: Sequence[Task],
    places: range,
    size: int,
    here: Callable[[Sequence[int]], Iterator[tuple[int, T]]],
    warn: Callable[..., None],
) -> Iterator[tuple[int, T]]:
    """Keep every worker supplied with batches. One that fails there is read here, where its error can be raised."""
    from concurrent.futures import wait

    from squeal.store.workers import Workers

    def submit(wanted: range) -> tuple[list[int], Batch, Future[list[Outcome] | None]]:
        found = {place: packed for place in wanted if (packed := packed_document(store, tasks[place][0]))}
        batch = [(packed, tasks[place][1:]) for place, packed in found.items()]
        return list(found), batch, workers.submit(batch)

    try:
        workers = Workers(function, usable_cores())
    except OSError:  # processes cannot be started here
        yield from here(places)
        return
    with closing(workers):
        batches = (places[start : start + size] for start in range(0, len(places), size))
        waiting = deque(map(submit, islice(batches, 4 * usable_cores())))
        while waiting:
            sent, batch, future = waiting.popleft()
            job.check_cancelled()
            while not wait([future], timeout=0.1).done:
                job.check_cancelled()
            waiting.extend(map(submit, islice(batches, 1)))
            if (outcomes := future.result()) is None:
                yield from here(sent)
                continue
            for place, (packed, _), (result, warnings) in zip(sent, batch, outcomes, strict=True):
                for warning in warnings:
                    warn(packed.url, *warning)
                yield place, result


def _pickled(function: Callable[..., Any]) -> bytes | None:
    import cloudpickle  # which can send a lambda, or a function of the user's script

    try:
        return bytes(cloudpickle.dumps(function))
    except Exception:  # it refers to something of this process, such as a connection
        return None
