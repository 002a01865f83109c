"""Read the whole store at one time, as a link graph or as the tables of a lake, and what other exports need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from squeal.store.database import Store, as_json
from squeal.store.visits import as_of, landed_as_of, pages_sql


def graph_nodes(store: Store, read_time: int) -> Iterator[tuple[str, str | None]]:
    """Yield the URL and title of each page that has a document of its own."""
    sql = f"""SELECT s.text, d.title FROM squeal_visit v
        CROSS JOIN squeal_string s ON s.id = v.url_id CROSS JOIN squeal_document d ON d.id = v.document_id
        WHERE {landed_as_of("?1")} ORDER BY v.url_id"""
    return store.db.execute(sql, (read_time,))


def graph_edges(store: Store, read_time: int) -> Iterator[tuple[str, str, int]]:
    """Yield (source, target, number of links) between those pages. Redirects are followed, and nofollow links count."""
    sql = f"""SELECT (SELECT text FROM squeal_string WHERE id = source),
        (SELECT text FROM squeal_string WHERE id = target), weight
    FROM (
        SELECT v.url_id AS source, landing.url_id AS target, count(*) AS weight FROM squeal_visit v
        CROSS JOIN squeal_link l ON l.document_id = v.document_id
        CROSS JOIN squeal_visit named ON named.url_id = l.dest_id AND named.document_id IS NOT NULL
        CROSS JOIN squeal_visit landing ON landing.url_id = named.final_url_id AND landing.document_id IS NOT NULL
        WHERE {landed_as_of("?1")} AND {as_of("?1", "named")} AND {landed_as_of("?1", "landing")} AND source <> target
        GROUP BY source, target
    )"""
    return store.db.execute(sql, (read_time,))


def count_links(store: Store) -> int:
    """Count the links of all versions of all pages."""
    return int(store.value("SELECT count(*) FROM squeal_link"))


def lake_queries(read_time: int, rows_sql: Callable[[str, str], str], longest_label: int) -> dict[str, str]:
    """Return a SELECT for each table of a lake. `rows_sql` gives that of a relation, by name, over a SELECT of pages.

    The queries use the function `squeal_label_key`, and expect keyword stuffing to have been looked for.
    """
    every, landed = pages_sql(str(read_time)), pages_sql(str(read_time), "v.url_id = v.final_url_id")
    links = rows_sql("link", landed)
    labels = f"""SELECT dest_url AS url, anchor AS text, source_url FROM ({links}) WHERE dest_url <> source_url
        UNION ALL SELECT url, coalesce(title, ''), url FROM ({rows_sql("page", landed)})"""
    return {
        "page": f"""SELECT p.*, v.imported, v.final_url_id IN squeal_followed AS followed, d.is_html, d.nofollow,
            s.value NOT NULL AS is_stuffed, v.size_limit FROM ({rows_sql("page", every)}) p
            JOIN squeal_visit v ON v.url_id = p.url_id AND {as_of(str(read_time))}
            LEFT JOIN squeal_document d ON d.id = v.document_id LEFT JOIN squeal_stuffing s ON s.document_id = d.id""",
        "link": links,
        "redirect": rows_sql("redirect", every),
        "_label": f"""SELECT squeal_label_key(text) AS key, url, min(text) AS text, count(DISTINCT source_url) AS pages
            FROM ({labels}) WHERE length(text) <= {longest_label:d} AND url GLOB 'http*' AND key <> ''
            GROUP BY 1, 2""",
    }


def fetch_times(store: Store, visit_ids: Iterable[int | None]) -> dict[int | None, int]:
    """Return when the version of the page that each visit saw was first fetched."""
    sql = "SELECT v.id, v.fetched_at FROM json_each(?) CROSS JOIN squeal_visit v ON v.id = value"
    return dict(store.rows(sql, (as_json(visit_ids),)))


def landing_urls(store: Store) -> list[str]:
    sql = "SELECT text FROM squeal_string WHERE id IN (SELECT final_url_id FROM squeal_visit)"
    return [url for (url,) in store.rows(sql)]


def gone_pages(store: Store, read_time: int, urls: Iterable[str]) -> set[str]:
    """Return those of the URLs that their site says are gone, and of which the store holds an earlier version."""
    sql = f"""SELECT s.text FROM json_each(?1) CROSS JOIN squeal_string s ON s.text = value
        CROSS JOIN squeal_visit v ON v.url_id = s.id AND v.verdict = 'gone' AND {as_of("?2")}
        WHERE EXISTS (SELECT 1 FROM squeal_visit earlier
            WHERE earlier.url_id = v.url_id AND earlier.began_at < v.began_at AND earlier.document_id IS NOT NULL)"""
    return {url for (url,) in store.rows(sql, (as_json(urls), read_time))}
