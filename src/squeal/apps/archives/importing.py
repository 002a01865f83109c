"""Import an archive: its pages a batch at a time, then its revisits, then its redirects."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from squeal.apps.archives.references import References
from squeal.browser.interface import Steps
from squeal.errors import DataError
from squeal.formats.archives.captures import Capture, Skipped, read_captures
from squeal.formats.archives.records import Damage, Record, read_archive
from squeal.formats.archives.responses import max_block
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of, with_rendering
from squeal.relations.relation import Context
from squeal.store.captures import Response, Scratch, scratch_tables, write_captures
from squeal.store.database import now
from squeal.store.writer import Visit, Writer
from squeal.wording import counted

_Item = TypeVar("_Item")

_BATCH = 250  # records
_BATCH_BYTES = 8_000_000
CLOCK_ERROR = 24 * 3600 * 1_000_000  # microseconds by which a capture may lie in the future


class ImportedArchive(NamedTuple):
    pages: int  # distinct URLs
    captures: int
    skipped: dict[str, int]  # reason -> records
    damage: list[str]  # why some of the file could not be read


def import_archive(context: Context, path: Path) -> ImportedArchive:
    job = context.job
    with scratch_tables(context.store) as scratch:
        importer = _Importer(context, scratch)
        context.pages.network(job).run(job, lambda: importer.run(path))
        result = ImportedArchive(scratch.count_urls(), job.tally.fetched, dict(importer.skipped), importer.damage)
    if not result.pages:
        reasons = [*result.damage[:1], *describe_skipped(result.skipped)]
        raise DataError(f"{path} holds no pages: {'; '.join(reasons) or 'it has no response or resource records'}")
    if importer.wrong_lengths:
        records = counted(importer.wrong_lengths, "record")
        job.notice(f"{path}: {records} had a Content-Length that was a few bytes off, and the true length was used")
    if result.damage:
        job.mark_partial(f"{path}: {_describe_damage(result.damage)}; the records that could be read are kept")
    return result


def describe_skipped(skipped: dict[str, int]) -> list[str]:
    return [f"{counted(count, 'record')} skipped: {why}" for why, count in skipped.items()]


def _describe_damage(damage: list[str]) -> str:
    return damage[0] + (f" (and {counted(len(damage) - 1, 'more fault')})" if damage[1:] else "")


async def outcomes_of(capture: Capture, parsers: Parsers, maxpage: int) -> list[Response]:
    """Parse a capture, with the same result as if its reply had just been fetched."""
    reply, note = capture.reply, capture.note
    if note and note.verdict != "ok":
        visit = Visit(reply.url, reply.url, capture.at, note.verdict, reply.status, note.error, reply.headers)
        visit.size_limit, next_url = note.size_limit, reply.location
    else:
        visit, next_url = await outcome_of(reply, capture.at, parsers, maxpage)
        if capture.rendering is not None and visit.content:
            visit, next_url = await with_rendering(visit, capture.rendering, Steps(), (), parsers, maxpage)
    visit.imported = True
    if note is None or next_url:
        return [Response(visit, next_url)]
    # An exported visit has its chain with it, and stands for its first sighting and its last.
    times = sorted({capture.at, max(capture.at, note.checked_at)})
    return [
        Response(replace(visit, url=note.url, hops=note.hops, at=at, checked_at=min(at, note.checked_at)))
        for at in times
    ]


class _Importer:
    def __init__(self, context: Context, scratch: Scratch) -> None:
        self._store = context.store
        self._tally = context.job.tally
        self._maxpage = context.job.settings.maxpage
        self._parsers = Parsers()
        self._writer = Writer(self._store)
        self._scratch = scratch
        self._references = References(self._store, scratch)
        self.skipped: Counter[str] = Counter()
        self.damage: list[str] = []
        self.wrong_lengths = 0

    async def run(self, path: Path) -> None:
        records = self._records(path)
        try:
            for batch in _batches(read_captures(records, self._maxpage, now() + CLOCK_ERROR)):
                await self._write(self._triage(batch))
        except asyncio.CancelledError:
            await self._resolve_references()
            raise
        else:
            await self._resolve_references()
        finally:
            await self._parsers.close()

    def _records(self, path: Path) -> Iterator[Record | Damage]:
        for item in read_archive(path, max_block(self._maxpage)):
            self.wrong_lengths += isinstance(item, Record) and item.has_wrong_length
            yield item

    def _triage(self, batch: Iterable[Capture | Skipped | Damage]) -> list[Capture]:
        """Return the captures that can be stored at once, and set the other items aside."""
        ready = []
        with self._store.db:
            for item in batch:
                if isinstance(item, Damage):
                    self.damage.append(item.reason)
                elif isinstance(item, Skipped):
                    self.skipped[item.reason] += 1
                else:
                    # Most dates are whole seconds. Captures of a URL that share one are set a microsecond apart.
                    item.at += self._scratch.count_earlier(item.note.url if item.note else item.reply.url, item.at)
                    if item.original:
                        self._scratch.add_revisit(item)
                    else:
                        ready.append(item)
        return ready

    async def _write(self, captures: list[Capture], known: Sequence[Response] = ()) -> None:
        await asyncio.sleep(0)  # lets Ctrl-C in, even where nothing needs parsing
        parsed = await asyncio.gather(*(outcomes_of(capture, self._parsers, self._maxpage) for capture in captures))
        responses = [*known, *(response for outcomes in parsed for response in outcomes)]
        digests = [(capture.reply.url, capture.at, capture.digest) for capture in captures if capture.digest]
        with self._store.writing():
            for visit, next_url in responses:
                if next_url:
                    self._scratch.add_redirect(visit, next_url)
            write_captures(self._store, self._writer, [visit for visit, next_url in responses if not next_url], digests)
            self._scratch.add_urls(visit.url for visit, _ in responses)
        self._tally.fetched += len(captures) + len(known)

    async def _resolve_references(self) -> None:
        for batch in _batches(self._references.revisits()):
            self.skipped.update(item.reason for item in batch if isinstance(item, Skipped))
            await self._write(
                [item for item in batch if isinstance(item, Capture)],
                [item for item in batch if isinstance(item, Response)],
            )
        for chains in (self._references.completed_chains(), self._references.chains()):
            for visits in _batches(chains):
                write_captures(self._store, self._writer, visits)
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
