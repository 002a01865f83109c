"""Report the pages of a lake that a statement cannot read inside. `relations/unusable.py` does so for the store."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.cluster.lake import Lake
from squeal.formats.escaping import printable
from squeal.pages.job import Job
from squeal.wording import counted

# Both were chosen by judgement, not tuned.
_MOST_COLLECTED = 10_000  # problems that the driver takes one by one
_MOST_CAUSES = 10


def failures_sql(pages: str) -> str:
    """Return the SQL for the `url` and `cause` of those that failed. A skipped one has made the answer partial."""
    return f"SELECT url, coalesce(error, verdict) AS cause FROM {pages} WHERE verdict NOT IN ('ok', 'skipped')"


def bodiless_sql(pages: str) -> str:
    """Return the same for the pages that work, but whose body the lake lacks."""
    return f"""SELECT url, if(md5 IS NULL, 'imported from a WAT file, which has no bodies', concat(
            'a lake keeps only bodies that are text, not this ', coalesce(content_type, 'one'), '; the store reads more'
        )) AS cause FROM {pages} WHERE verdict = 'ok' AND NOT coalesce(is_html, false) AND contents IS NULL"""


def report(lake: Lake, job: Job, queries: Sequence[str]) -> None:
    """Give the job the problems that these queries find. If they are very many, Spark sums them by cause."""
    if not queries:
        return
    every = " UNION ALL ".join(f"({sql})" for sql in queries)
    found = lake.rows(f"SELECT * FROM ({every}) LIMIT {_MOST_COLLECTED + 1}")
    if len(found) <= _MOST_COLLECTED:
        for url, cause in sorted(found):
            job.report_page(url, cause)
        return
    tell = job.mark_partial if job.settings.require_ok else job.notice
    for cause, pages, example in lake.rows(
        f"""SELECT if(place > {_MOST_CAUSES}, 'other causes', cause), sum(pages), min(example) FROM (
            SELECT cause, count(DISTINCT url) AS pages, min(url) AS example,
                row_number() OVER (ORDER BY count(DISTINCT url) DESC, cause) AS place FROM ({every}) GROUP BY cause
        ) GROUP BY if(place > {_MOST_CAUSES}, 'other causes', cause) ORDER BY min(place)"""
    ):
        tell(printable(f"{counted(pages, 'page')} (such as {example:.200}): {cause}"))
