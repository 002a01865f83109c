"""Common Crawl's index. Each crawl has its own, so a few are asked, from the first to the latest."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from urllib.parse import quote

from squeal.helpers.helper import Helper, HelperFailed, Session, Snapshot
from squeal.helpers.services.parsing import as_list, capture, read_captures

_CRAWLS_ASKED = 6  # each costs a request; no tuning is on record
_FILES = "https://data.commoncrawl.org"


class CommonCrawl(Helper):
    name = "commoncrawl"
    _crawls: tuple[str, ...] = ()  # newest first

    async def snapshots(self, session: Session, url: str) -> AsyncIterator[Snapshot]:
        if not self._crawls:
            self._crawls = tuple(crawl["id"] for crawl in as_list(await session.json("/collinfo.json")))
            if not self._crawls:
                raise HelperFailed("it lists no crawls")
        last = len(self._crawls) - 1
        for index in sorted({round(step * last / (_CRAWLS_ASKED - 1)) for step in range(_CRAWLS_ASKED)}):
            for snapshot in read_captures(session, url, await _records(session, self._crawls[index], url), _read):
                yield snapshot


def _read(line: bytes) -> Snapshot:
    record = json.loads(line)
    where = f"{_FILES}/{record['filename']}?offset={record['offset']}&length={record['length']}"
    return capture(record["timestamp"], record.get("status", ""), where)


async def _records(session: Session, crawl: str, url: str) -> list[bytes]:
    try:
        # A `*` at the end would ask for every URL with that prefix.
        reply = await session.get(f"/{quote(crawl, safe='')}-index", {"url": url.replace("*", "%2A"), "output": "json"})
    except HelperFailed as error:
        if error.reply and error.reply.status == 404:  # its way of saying "none"
            return []
        raise
    return [line for line in reply.body.splitlines() if line.strip()]
