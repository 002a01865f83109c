"""The store's current pages as a new lake."""

from __future__ import annotations

import shutil
import uuid
from pathlib import Path
from typing import Any

from squeal.errors import OperationalError, ProgrammingError
from squeal.formats.lake import layout
from squeal.formats.lake.commits import Batch, Commit, Log, folder_of
from squeal.formats.lake.files import ArrowFiles
from squeal.formats.lake.writing import write_batch
from squeal.relations.link import LINK
from squeal.relations.page import PAGE
from squeal.relations.redirect import REDIRECT
from squeal.relations.relation import Context, Relation
from squeal.store.ranks import Graph
from squeal.store.visits import pages_sql


def write_lake(context: Context, path: Path) -> dict[str, int]:
    """It is built beside `path`, and appears there whole. Returns the rows of each public table."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ProgrammingError(f"cannot write {path}: a lake is exported into a new or empty folder")
    draft = path.absolute().with_name(f".squeal-{uuid.uuid4().hex}.tmp")
    try:
        draft.mkdir()
        counts = _write_tables(context, draft)
        if path.exists():
            path.rmdir()
        draft.rename(path)
    except OSError as error:
        raise OperationalError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return {table: counts[table] for table in ("page", "link", "redirect")}


def _write_tables(context: Context, folder: Path) -> dict[str, int]:
    store, commit, counts = context.store, Commit(1), {}
    files, batch = ArrowFiles(str(folder)), commit.new_batch()
    Graph(store, context.job).stuffed()  # settles squeal_stuffing
    functions: dict[str, Any] = {"squeal_bucket": layout.bucket_of, "squeal_label_key": layout.label_key}
    for name, function in functions.items():
        store.db.create_scalar_function(name, function, deterministic=True)
    with store.db:  # one snapshot for all tables
        for table, rows in _queries(context.job.read_time).items():
            context.job.check_cancelled()
            sql, buckets = f"SELECT {', '.join(layout.TABLES[table])} FROM ({rows})", 0
            if key := layout.BUCKETED_BY.get(table):
                buckets = layout.buckets_for(store.value("SELECT count(*) FROM squeal_link"))
                sql += f" ORDER BY squeal_bucket({key}, {buckets}), {', '.join([key, *layout.THEN_BY.get(table, ())])}"
            counts[table] = write_batch(folder / folder_of(table, batch), table, store.db.execute(sql), buckets)
            if counts[table] or not buckets:
                commit.tables[table] = {batch: Batch.found_in(files, folder_of(table, batch), buckets)}
    Log(files).add(commit)
    return counts


def _queries(read_time: int) -> dict[str, str]:
    every, landed = pages_sql(str(read_time)), pages_sql(str(read_time), "v.url_id = v.final_url_id")

    def rows(relation: Relation, pages: str, *more: str) -> str:
        return relation.rows_sql(f"({pages})", {*layout.TABLES[relation.name], *more})

    links = rows(LINK, landed)
    labels = f"""SELECT dest_url AS url, anchor AS text, source_url FROM ({links}) WHERE dest_url <> source_url
        UNION ALL SELECT url, coalesce(title, ''), url FROM ({rows(PAGE, landed)})"""
    return {
        "page": f"""SELECT p.*, v.imported, v.final_url_id IN squeal_followed AS followed, d.is_html, d.nofollow,
            s.value NOT NULL AS is_stuffed, v.size_limit FROM ({rows(PAGE, every, "url_id")}) p
            JOIN squeal_visit v ON v.url_id = p.url_id AND v.began_at <= {read_time} AND v.ended_at > {read_time}
            LEFT JOIN squeal_document d ON d.id = v.document_id LEFT JOIN squeal_stuffing s ON s.document_id = d.id""",
        "link": links,
        "redirect": rows(REDIRECT, every),
        "_label": f"""SELECT squeal_label_key(text) AS key, url, min(text) AS text, count(DISTINCT source_url) AS pages
            FROM ({labels}) WHERE length(text) <= {layout.LONGEST_LABEL} AND url GLOB 'http*' AND key <> ''
            GROUP BY 1, 2""",
    }
