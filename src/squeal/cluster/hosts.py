"""Group URLs by host, and share the hosts out among the tasks that fetch. All of it is Spark SQL."""

from __future__ import annotations

from squeal.store.database import now
from squeal.store.robots import LIFETIME

_URLS_IN_DECK = 1_000_000  # chosen by judgement, not tuned


def authority(url_sql: str) -> str:
    """Return the Spark SQL for `urls.authority`."""
    return f"regexp_extract({url_sql}, '^[a-z]+://(?:[^/?@]*@)?([^/?]*)', 1)"


def by_host(wanted: str, notes: str) -> str:
    """Return the SQL for a row for each host, with its URLs and the latest note of its HTTP and HTTPS origins."""
    robots = f"if(robots_at > {now() - LIFETIME}, robots, NULL) AS robots"
    latest = (
        f"max_by(note, note.noted_at) FILTER (WHERE startswith(note.origin, '{scheme}:'))"
        for scheme in ("http", "https")
    )
    return f"""SELECT authority, sort_array(collect_list(url)) AS urls,
            array_compact(array({", ".join(latest)})) AS notes
        FROM (
            SELECT {authority("url")} AS authority, url, NULL AS note FROM {wanted} UNION ALL
            SELECT {authority("origin")}, NULL, struct(origin, {robots}, robots_at, paused_until, noted_at)
            FROM ({notes})
        ) GROUP BY authority HAVING count(url) > 0"""


def dealt_to_tasks(hosts: str, tasks: int, size: int) -> str:
    """Return the SQL that gives each host a `task`, so that all tasks have about as many URLs.

    The hosts are dealt out largest first, to and fro. One task has to sort them for that, so they are first split
    into decks if `size`, the number of URLs, is large.
    """
    decks = 1 + size // _URLS_IN_DECK
    return f"""SELECT * EXCEPT (turn), int(least(turn, {2 * tasks - 1} - turn)) AS task FROM (
        SELECT *, (deck + row_number() OVER (PARTITION BY deck ORDER BY size(urls) DESC, authority) - 1) % {2 * tasks}
            AS turn
        FROM (SELECT *, pmod(hash(authority), {decks}) AS deck FROM ({hosts})))"""
