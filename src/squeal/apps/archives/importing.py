"""Import an archive: its pages a batch at a time, then its revisits, then its redirects."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from squeal.apps.archives import redirects, revisits
from squeal.apps.archives.history import History
from squeal.apps.archives.outcomes import outcomes_of
from squeal.apps.archives.redirects import Response
from squeal.errors import DataError
from squeal.formats.archives.captures import Capture, Skipped, read_captures
from squeal.formats.archives.containers import read_archive
from squeal.formats.archives.records import Damage
from squeal.formats.archives.responses import max_block
from squeal.pages.parsers import Parsers
from squeal.relations.relation import Context
from squeal.store.database import Store, now
from squeal.wording import counted

_Item = TypeVar("_Item")

_BATCH = 250  # records
_BATCH_BYTES = 8_000_000
CLOCK_ERROR = 24 * 3600 * 1_000_000
_SEEN = ("squeal_import_seen", "url TEXT, at INTEGER, repeats INTEGER, PRIMARY KEY (url, at)")
_KEPT = ("squeal_import_kept", "url TEXT PRIMARY KEY")


class ImportedArchive(NamedTuple):
    pages: int  # distinct URLs
    captures: int
    skipped: dict[str, int]  # reason -> records
    damage: list[str]  # why some of the file could not be read


def import_archive(context: Context, path: Path) -> ImportedArchive:
    job = context.job
    with _temporary_tables(context.store, [_SEEN, _KEPT, redirects.TABLE, revisits.TABLE]):
        work = _Import(context)
        context.pages.network(job).run(job, lambda: work.run(path))
        result = work.result()
    if not result.pages:
        reasons = [*result.damage, *describe_skipped(result.skipped)]
        raise DataError(f"{path} holds no pages: {'; '.join(reasons) or 'it has no response or resource records'}")
    job.state.failures += [f"{path}: {reason}; what came before is kept" for reason in result.damage]
    return result


def describe_skipped(skipped: dict[str, int]) -> list[str]:
    return [f"{counted(count, 'record')} skipped: {why}" for why, count in skipped.items()]


class _Import:
    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._tally = context.job.tally
        self._maxpage = context.job.settings.maxpage
        self._parsers = Parsers()
        self._history = History(self._store)
        self._redirects = redirects.Redirects(self._store, self._history)
        self._revisits = revisits.Revisits(self._store, self._history, self._redirects)
        self._skipped: Counter[str] = Counter()
        self._damage: list[str] = []

    async def run(self, path: Path) -> None:
        records = read_archive(path, max_block(self._maxpage))
        try:
            for batch in _batches(read_captures(records, self._maxpage, now() + CLOCK_ERROR)):
                await self._keep(self._sort_out(batch))
        except asyncio.CancelledError:
            await self._finish()
            raise
        else:
            await self._finish()
        finally:
            await self._parsers.close()

    def result(self) -> ImportedArchive:
        pages = self._store.value("SELECT count(*) FROM squeal_import_kept")
        return ImportedArchive(pages, self._tally.fetched, dict(self._skipped), self._damage)

    def _sort_out(self, batch: Iterable[Capture | Skipped | Damage]) -> list[Capture]:
        """Returns the captures that can be kept at once."""
        ready = []
        with self._store.db:
            for item in batch:
                if isinstance(item, Damage):
                    self._damage.append(item.reason)
                elif isinstance(item, Skipped):
                    self._skipped[item.reason] += 1
                else:
                    item.at += self._repeats(item)
                    if item.original:
                        self._revisits.add(item)
                    else:
                        ready.append(item)
        return ready

    def _repeats(self, capture: Capture) -> int:
        """Most dates are whole seconds. Captures of a URL that share one are set a microsecond apart, in file order."""
        repeats: int = self._store.value(
            "INSERT INTO squeal_import_seen VALUES (?, ?, 0) "
            "ON CONFLICT DO UPDATE SET repeats = repeats + 1 RETURNING repeats",
            (capture.note.url if capture.note else capture.reply.url, capture.at),
        )
        return repeats

    async def _keep(self, captures: list[Capture], known: Sequence[Response] = ()) -> None:
        await asyncio.sleep(0)  # lets Ctrl-C in, even where nothing needs parsing
        parsed = await asyncio.gather(*(outcomes_of(capture, self._parsers, self._maxpage) for capture in captures))
        responses = [*known, *(response for outcomes in parsed for response in outcomes)]
        with self._store.writing():
            for response in responses:
                if response.next_url:
                    self._redirects.add(response)
            self._history.add(
                [response.visit for response in responses if not response.next_url],
                [(capture.reply.url, capture.at, capture.digest) for capture in captures if capture.digest],
            )
            kept = [(response.visit.url,) for response in responses]
            self._store.db.executemany("INSERT OR IGNORE INTO squeal_import_kept VALUES (?)", kept)
        self._tally.fetched += len(captures) + len(known)

    async def _finish(self) -> None:
        for batch in _batches(self._revisits.resolved()):
            for item in batch:
                if isinstance(item, Skipped):
                    self._skipped[item.reason] += 1
            await self._keep(
                [item for item in batch if isinstance(item, Capture)],
                [item for item in batch if isinstance(item, Response)],
            )
        for chains in (self._redirects.mended_chains(), self._redirects.chains()):
            for visits in _batches(chains):
                self._history.add(visits)
                await asyncio.sleep(0)


def _batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.reply.body) if isinstance(item, Capture) else 0
        if len(batch) == _BATCH or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def _temporary_tables(store: Store, tables: list[tuple[str, str]]) -> Iterator[None]:
    for name, columns in tables:
        store.rows(f"CREATE TEMP TABLE IF NOT EXISTS {name} ({columns})")
    try:
        yield
    finally:
        for name, _ in tables:
            store.rows(f"DELETE FROM {name}")
