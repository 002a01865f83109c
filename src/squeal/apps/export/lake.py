"""Write the store's current pages as a new lake."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from squeal.apps.export.destination import draft_beside
from squeal.errors import ProgrammingError
from squeal.formats.lake import layout
from squeal.formats.lake.commits import Batch, Commit, Log, folder_of
from squeal.formats.lake.files import ArrowFiles
from squeal.formats.lake.writing import write_batch
from squeal.relations.link import LINK
from squeal.relations.page import PAGE
from squeal.relations.redirect import REDIRECT
from squeal.relations.relation import Context
from squeal.store import exports


def write_lake(context: Context, path: Path) -> dict[str, int]:
    """Write a lake that appears at `path` whole, and return the number of rows in each public table."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ProgrammingError(f"cannot write {path}: a lake is exported into a new or empty folder")
    context.report_empty_store()
    with draft_beside(path.absolute(), path) as draft:
        draft.mkdir()
        counts = _write_tables(context, draft)
        if path.exists():
            path.rmdir()
        draft.rename(path)
    return {table: counts[table] for table in ("page", "link", "redirect")}


def _write_tables(context: Context, folder: Path) -> dict[str, int]:
    store, commit, counts = context.store, Commit(1), {}
    files, batch = ArrowFiles(str(folder)), commit.new_batch()
    context.corpus.stuffed()  # stores what the column is_stuffed reads
    functions: dict[str, Any] = {"squeal_bucket": layout.bucket_of, "squeal_label_key": layout.label_key}
    for name, function in functions.items():
        store.db.create_scalar_function(name, function, deterministic=True)
    with store.db:  # one snapshot for all tables
        for table, rows in exports.lake_queries(context.job.read_time, _rows_sql, layout.LONGEST_LABEL).items():
            context.job.check_cancelled()
            sql, buckets = f"SELECT {', '.join(layout.TABLES[table])} FROM ({rows})", 0
            if key := layout.BUCKETED_BY.get(table):
                buckets = layout.buckets_for(exports.count_links(store))
                sql += f" ORDER BY squeal_bucket({key}, {buckets}), {', '.join([key, *layout.THEN_BY.get(table, ())])}"
            counts[table] = write_batch(folder / folder_of(table, batch), table, store.db.execute(sql), buckets)
            if counts[table] or not buckets:
                commit.tables[table] = {batch: Batch.found_in(files, folder_of(table, batch), buckets)}
    Log(files).add(commit)
    return counts


def _rows_sql(name: str, pages: str) -> str:
    relation = {"page": PAGE, "link": LINK, "redirect": REDIRECT}[name]
    return relation.rows_sql(f"({pages})", {*layout.TABLES[name], "url_id"})
