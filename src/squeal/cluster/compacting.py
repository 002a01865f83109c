"""Make a lake small and quick again."""

from __future__ import annotations

from squeal.cluster.lake import Lake
from squeal.cluster.pages import latest_host_notes
from squeal.cluster.sql.values import quoted
from squeal.cluster.storing import labels
from squeal.formats.lake.layout import TABLES


def compact(lake: Lake) -> None:
    """Rewrite each table as one batch, without the rows that no longer count."""
    ((links,),) = lake.rows(f"SELECT count(*) FROM {lake.table('link')}")
    unfinished = ", ".join(map(quoted, lake.commit.crawls.values())) or "NULL"
    landed = f"(SELECT url, title FROM {lake.table('page')} WHERE url = final_url)"
    rewritten = {name: f"SELECT * FROM {lake.table(name)}" for name in TABLES} | {
        "_label": labels(lake.table("link"), landed),
        "_host": latest_host_notes(lake),
        "_frontier": f"SELECT * FROM {lake.table('_frontier')} WHERE crawl IN ({unfinished})",
    }
    with lake.writing() as write:
        write.drop("_replaced")
        for name in list(write.commit.tables):
            write.replace(name, rewritten[name], links // 4 if name == "_label" else links)
    lake.log.sweep(lake.commit, TABLES)
