"""The tables of a lake, and where a row belongs. Spark and pyarrow both write by this."""

from __future__ import annotations

import re
import zlib
from typing import Any

from squeal.formats.parquet import require_pyarrow

# These three were chosen by judgement, not tuned.
ROWS_IN_BUCKET = 2_000_000
ROW_GROUP_BYTES = 4_000_000  # what one look-up has to read
LONGEST_LABEL = 200  # characters
NOT_A_WORD = r"[^\p{L}\p{N}]+"  # for Java; `label_key` is the same in Python

Columns = dict[str, str]  # name -> string, long, double or boolean


def columns(text: str) -> Columns:
    """Parse `name name:type ...`; the type is `string` if left out."""
    return {name: kind or "string" for name, _, kind in (column.partition(":") for column in text.split())}


# What a page has from the page that it lands on.
LANDING = columns(
    """final_url status:long verdict error content_type headers title contents bytes:long md5 canonical_url
    noindex:long needs_javascript:long lang is_html:boolean nofollow:boolean is_stuffed:boolean size_limit:long"""
)
LINK = columns("anchor dest_url fragment rel position:long line:long heading region hstruct lstruct")

TABLES = {
    "page": columns("url fetched_at checked_at imported:boolean followed:boolean") | LANDING,
    "link": columns("source_url") | LINK,  # of pages whose `url` is their `final_url`
    "redirect": columns("url hop:long from_url status:long to_url"),
    "pagerank": columns("url score:double"),
    "_label": columns("key url text pages:long"),  # titles and anchors, to look up by their words
    "_replaced": columns("url in_batch"),  # rows of page, link and redirect that a later batch supersedes
    "_followed": columns("url"),  # pages that were asked for their links after they were stored
    "_host": columns("origin robots robots_at:long paused_until:long noted_at:long"),
    "_frontier": columns("crawl url depth:long is_done:boolean"),
}
BUCKETED_BY = {"link": "dest_url", "_label": "key"}  # each file is sorted by it too
THEN_BY = {"_label": ("-pages",)}


def buckets_for(rows: int) -> int:
    return max(1, -(-rows // ROWS_IN_BUCKET))


def bucket_of(value: str, buckets: int) -> int:
    return zlib.crc32(value.encode(errors="replace")) % buckets


def label_key(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.lower()).strip()


def arrow_schema(table: Columns) -> Any:
    kinds = {"long": "int64", "boolean": "bool"}
    return require_pyarrow().schema([(name, kinds.get(kind, kind)) for name, kind in table.items()])
