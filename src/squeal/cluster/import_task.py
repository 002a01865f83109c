"""An executor's share of an import: some WARC or WAT files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import AsyncGenerator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from squeal.apps.archives.outcomes import outcomes_of
from squeal.cluster.responses import ARRAYS, Row, arrow_batches, response_row
from squeal.cluster.sources import local_copy
from squeal.errors import Error
from squeal.formats.archives.captures import Capture, Skipped, read_captures
from squeal.formats.archives.records import Damage, Record
from squeal.formats.archives.responses import max_block
from squeal.formats.archives.salvage import salvage_archive
from squeal.formats.archives.wat import WatPage, is_wat, read_wat
from squeal.pages.parsers import Parsers
from squeal.settings import Settings
from squeal.store.writer import Visit


@dataclass(frozen=True)
class ImportTask:
    settings: Settings
    latest: int  # the time after which no capture can have been made

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        return arrow_batches(self._rows([source for batch in batches for source in batch["source"].to_pylist()]))

    async def _rows(self, sources: list[str]) -> AsyncGenerator[Row, None]:
        parsers, skipped = Parsers(in_parallel=False), Counter[str]()
        try:
            for source in sources:
                try:
                    with local_copy(source, self.settings) as path:
                        async for row in self._file(path, parsers, skipped):
                            yield row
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
        for item in self._items(path):
            if isinstance(item, Skipped | Damage):
                skipped[re.sub(r" after [\d,]+ records?", "", item.reason)] += 1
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
