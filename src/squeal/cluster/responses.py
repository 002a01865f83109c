"""The rows that executors hand back: one for each response, fetched or imported, with its links as arrays."""

from __future__ import annotations

import asyncio
import json
import uuid
from collections.abc import AsyncGenerator, Iterator
from typing import Any

from squeal.document import read_stored
from squeal.formats.lake.layout import LANDING, LINK, TABLES, arrow_schema, columns
from squeal.formats.times import to_datetime
from squeal.store.compression import decompress
from squeal.store.writer import Content, Visit

Row = dict[str, Any]

# A row with an `id` is a response. One with `skipped` counts bad input, and one with `origin` is for `_host`.
SCALARS = (
    columns("id url at next_url imported:boolean is_asked:boolean is_stored:boolean requested:boolean links:long")
    | LANDING
    | columns("skipped count:long unread")
    | TABLES["_host"]
)
ARRAYS = {name: kind for name, kind in LINK.items() if name != "position"}
COLUMNS = SCALARS | {name: f"array<{kind}>" for name, kind in ARRAYS.items()}

_BATCH_ROWS = 200
_BATCH_CHARACTERS = 16_000_000


def timestamp(microseconds: int) -> str:
    return to_datetime(microseconds).isoformat(" ", "milliseconds")[:23]


def response_row(visit: Visit, next_url: str | None) -> Row:
    content_type = visit.headers.get("content-type")
    row = {
        "id": uuid.uuid4().hex,
        "url": visit.final_url,
        "at": timestamp(visit.at),
        "next_url": next_url,
        "imported": visit.imported,
        "is_asked": True,
        "is_stored": False,
        "final_url": None if visit.verdict == "refused" else visit.final_url,
        "status": visit.status,
        "verdict": visit.verdict,
        "error": visit.error,
        "content_type": content_type and content_type.partition(";")[0].strip().lower(),
        "headers": json.dumps(visit.headers) if visit.headers else None,
        "size_limit": visit.size_limit,
    }
    return row | _content(visit.final_url, visit.content) if isinstance(visit.content, Content) else row


def _content(url: str, content: Content) -> Row:
    from squeal.mining.stuffing import stuffing

    facts, links, body = content.facts, content.links, decompress(content.body.compressed)
    document = read_stored(url, body, content.content_type, facts.encoding, facts.is_html)
    places = zip(*links.places, strict=True) if links.places else ((), (), ())
    return {
        "title": facts.title,
        "contents": document.contents,
        "bytes": content.body.size,
        "md5": content.body.md5,
        "canonical_url": facts.canonical_url,
        "noindex": int(facts.noindex),
        "needs_javascript": int(facts.needs_javascript),
        "lang": facts.lang,
        "is_html": facts.is_html,
        "nofollow": facts.nofollow,
        "is_stuffed": content.may_be_stuffed and bool(stuffing(document.hidden_text())),
        "links": len(links.dests),
        "anchor": links.anchors,
        "dest_url": links.dests,
        "fragment": links.fragments,
        "rel": links.rels,
        "line": links.lines,
        "heading": links.headings,
        **dict(zip(("region", "hstruct", "lstruct"), places, strict=True)),
    }


def schema() -> Any:
    """Return `COLUMNS` as an Arrow schema."""
    import pyarrow

    lists = [pyarrow.field(field.name, pyarrow.list_(field.type)) for field in arrow_schema(ARRAYS)]
    return pyarrow.schema([*arrow_schema(SCALARS), *lists])


def arrow_batches(rows: AsyncGenerator[Row, None], columns: Any = None) -> Iterator[Any]:
    """Run the generator on an event loop of its own, and yield its rows as Arrow batches, by default of `COLUMNS`."""
    import pyarrow

    columns = columns or schema()

    async def next_batch() -> list[Row]:
        batch, size = [], 0
        async for row in rows:
            batch.append(row)
            size += len(row.get("contents") or "")
            if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
                break
        return batch

    with asyncio.Runner() as runner:
        while batch := runner.run(next_batch()):
            yield pyarrow.RecordBatch.from_pylist(batch, columns)
