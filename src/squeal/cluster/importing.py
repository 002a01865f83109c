"""Import archives into a lake, committing a group of files at a time, so that a long import can go on after a stop."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.apps.archives.importing import CLOCK_ERROR, outcomes_of
from squeal.apps.archives.references import NO_TARGET
from squeal.cluster import redirects, storing
from squeal.cluster.lake import Lake, ddl, select_list
from squeal.cluster.responses import ARRAYS, COLUMNS, Row, arrow_batches, response_row
from squeal.cluster.session import for_executors
from squeal.cluster.sources import known_size, local_copy
from squeal.cluster.sql.values import quoted
from squeal.errors import Error
from squeal.formats.archives.captures import Capture, Skipped, is_wat, read_captures
from squeal.formats.archives.records import Damage, Record
from squeal.formats.archives.responses import max_block
from squeal.formats.archives.salvage import salvage_archive
from squeal.formats.archives.wat import WatPage, read_wat
from squeal.pages.job import Job
from squeal.pages.parsers import Parsers
from squeal.settings import Settings
from squeal.store.database import now
from squeal.store.writer import Visit

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

# Both were chosen by judgement, not tuned.
_FILES_FOR_EACH_CORE = 16  # in one commit
_FEWEST_FILES = 128  # executors may still be joining


@dataclass
class LakeImport:
    files: int = 0  # that were read
    known_files: int = 0  # that an earlier import had read
    pages: int = 0  # that are new, or newer than the lake's
    links: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # records, by reason
    unread: dict[str, str] = field(default_factory=dict)  # file -> why
    damaged: dict[str, str] = field(default_factory=dict)  # file that was read, apart from some records -> why


def import_archives(lake: Lake, job: Job, sources: Mapping[str, str]) -> LakeImport:
    known = lake.log.sources()
    new = [source for source, identity in sources.items() if identity not in known]
    result = LakeImport(known_files=len(sources) - len(new))
    while new:
        job.check_cancelled()
        size = max(_FEWEST_FILES, _FILES_FOR_EACH_CORE * lake.spark.sparkContext.defaultParallelism)
        with lake.opened(may_be_new=True):
            _import_group(lake, job, new[:size], sources, result)
        del new[:size]
    for source, why in result.unread.items():
        job.mark_partial(f"{source}: {why}")
    for source, why in result.damaged.items():
        job.notice(f"{source}: {why}")
    return result


def _import_group(
    lake: Lake, job: Job, group: Sequence[str], identities: Mapping[str, str], result: LakeImport
) -> None:
    found, _ = lake.checkpoint(task_for_each(lake, group).mapInArrow(ImportTask.of(job.settings), ddl(COLUMNS)))
    count_faults(lake, found, result)
    pages = pages_of(lake, found)
    with lake.writing() as write:
        written = storing.write_pages(lake, write, pages, followed=True)
        write.commit.sources = [identities[source] for source in group if source not in result.unread]
    result.files += len(write.commit.sources)
    result.pages += written.pages
    result.links += written.links
    job.tally.fetched += written.pages


def task_for_each(lake: Lake, sources: Sequence[str]) -> DataFrame:
    """Return the sources with their numbers, each in a partition of its own. Large ones start first."""
    ordered = sorted(enumerate(sources), key=lambda pair: -known_size(pair[1]))
    files = ", ".join(f"struct({number} AS number, {quoted(source)} AS source)" for number, source in ordered)
    tasks = lake.spark.range(0, len(sources), 1, len(sources))
    return tasks.selectExpr(f"inline(slice(array({files}), CAST(id AS INT) + 1, 1))")


def count_faults(lake: Lake, found: str, result: LakeImport) -> None:
    """Add to the result the records that the tasks skipped, and the files that they could not read."""
    for skipped, count, unread, error in lake.rows(
        f"SELECT skipped, count, unread, error FROM {found} WHERE id IS NULL"
    ):
        if unread and skipped:
            result.damaged[unread] = skipped
        elif unread:
            result.unread[unread] = error
        else:
            result.skipped[skipped] += count


def pages_of(lake: Lake, found: str) -> str:
    """Return the SQL for the pages of archived responses. A redirect to what they and the lake lack is an error."""

    def missing(targets: str) -> str:
        given = {"id": "concat('missing ', url)", "url": "url", "final_url": "url", "at": "''", "verdict": "'error'"}
        given |= {"error": quoted(NO_TARGET), "is_asked": "false", "is_stored": "true"}
        return lake.view(f"SELECT {select_list(COLUMNS, given)} FROM {targets}")

    return redirects.follow_redirects(lake, found, "true", missing)


@dataclass(frozen=True)
class ImportTask:
    """The task that reads some WARC or WAT files on an executor, and gives a row for each response."""

    settings: Settings
    latest: int  # the time after which no capture can have been made

    @classmethod
    def of(cls, settings: Settings) -> ImportTask:
        return cls(for_executors(settings), now() + CLOCK_ERROR)

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        return arrow_batches(self.rows(batches))

    async def rows(self, batches: Iterable[Any]) -> AsyncGenerator[Row, None]:
        """Read the files in these batches from `task_for_each`."""
        parsers, skipped, place = Parsers(in_parallel=False), Counter[str](), 0
        try:
            for number, source in [(row["number"], row["source"]) for batch in batches for row in batch.to_pylist()]:
                try:
                    with local_copy(source, self.settings) as path:
                        async for row in self._file(path, parsers, skipped):
                            place += 1  # of captures with one date, that with the greatest id is kept
                            yield row | ({"unread": source} if "skipped" in row else {"id": f"{number:09}-{place:012}"})
                except (Error, OSError) as error:
                    yield {
                        "unread": source,
                        "error": str(getattr(error, "strerror", None) or error).removeprefix(f"{source}: "),
                    }
        finally:
            await parsers.close()
        for reason, count in skipped.items():
            yield {"skipped": reason, "count": count}

    async def _file(self, path: Path, parsers: Parsers, skipped: Counter[str]) -> AsyncGenerator[Row, None]:
        """Yield a row for each response, and one with `skipped` if the file is damaged."""
        damage = None
        for item in self._items(path):
            if isinstance(item, Skipped | Damage):
                reason = re.sub(r" after [\d,]+ records?", "", item.reason)
                skipped[reason] += 1
                damage = reason if isinstance(item, Damage) else damage
            elif isinstance(item, WatPage):
                yield _wat_row(item)
            elif item.original:
                skipped["a revisit, whose body is in another record"] += 1
            else:
                *_, (visit, next_url) = await outcomes_of(item, parsers, self.settings.maxpage)
                for number, (url, status, target) in enumerate(visit.hops):  # of a WARC that Squeal exported
                    hop = replace(visit, final_url=url, status=status, verdict="ok", error=None, content=None)
                    yield response_row(hop, target) | {"is_asked": number == 0}
                yield response_row(visit, next_url)
        if damage:
            yield {"skipped": damage}

    def _items(self, path: Path) -> Iterator[Capture | WatPage | Skipped | Damage]:
        maxpage = self.settings.maxpage
        records = salvage_archive(path, max_block(maxpage))
        for are_wat, run in groupby(records, key=lambda record: isinstance(record, Record) and is_wat(record)):
            if are_wat:
                yield from filter(None, (read_wat(record, self.latest) for record in run if isinstance(record, Record)))
            else:
                yield from read_captures(run, maxpage, self.latest)


def _wat_row(page: WatPage) -> Row:
    reply = page.reply
    visit = Visit(reply.url, reply.url, page.at, reply.verdict, reply.status, reply.error, reply.headers, imported=True)
    row = response_row(visit, reply.location)
    if reply.verdict != "ok" or reply.location:
        return row
    links = {name: [getattr(link, name) for link in page.links] for name in ("anchor", "dest_url", "fragment", "rel")}
    unknown = {name: () for name in ARRAYS if name not in links}
    described = {"noindex": int(page.noindex), "nofollow": page.nofollow}
    return row | links | unknown | described | {"title": page.title, "links": len(page.links)}
