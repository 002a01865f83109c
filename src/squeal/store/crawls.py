"""What crawls store: the frontier of one that is unfinished, and the scores of each topic's latest."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from squeal import urls
from squeal.errors import OperationalError
from squeal.store import strings
from squeal.store.database import Store, as_json
from squeal.store.schema import FOREVER

WAITING, DONE, FAILED = range(3)

_ENTRY = "s.text, f.priority, f.depth, f.parent_body, f.streak"


class Entry(NamedTuple):
    """A URL in the frontier."""

    url: str
    priority: float  # lowest first
    depth: int
    parent_body: int | None = None  # see traps.fingerprint; of the page that led here
    streak: int = 0  # see traps.trap_in_streak


@dataclass(frozen=True)
class StoredCrawl:
    """An unfinished crawl, with every URL that it has taken on and whether that is done."""

    store: Store
    id: int
    roots: list[str]
    pages_at_last_limit: int

    @classmethod
    def find(cls, store: Store, definition: str) -> StoredCrawl | None:
        sql = "SELECT id, roots, pages_at_last_limit FROM squeal_crawl WHERE definition = ?"
        return next((cls(store, row[0], json.loads(row[1]), row[2]) for row in store.rows(sql, (definition,))), None)

    @classmethod
    def open(cls, store: Store, definition: str, roots: Collection[str]) -> StoredCrawl:
        store.rows(
            "INSERT INTO squeal_crawl VALUES (NULL, ?1, ?2, 0) ON CONFLICT DO UPDATE SET roots = ?2",
            (definition, json.dumps(sorted(roots))),
        )
        crawl = cls.find(store, definition)
        assert crawl
        return crawl

    def add(self, entries: Sequence[Entry], revisit_if_shallower: bool) -> list[tuple[str, float]]:
        """Add entries, and return the host and priority of each that now waits."""
        if not self.store.value("SELECT 1 FROM squeal_crawl WHERE id = ?", (self.id,)):
            raise OperationalError("another process has finished or restarted this crawl; what was fetched is kept")
        ids = strings.intern_all(self.store, dict.fromkeys(entry.url for entry in entries), are_urls=True)
        hosts = [urls.authority(entry.url) for entry in entries]
        host_ids = strings.intern_all(self.store, dict.fromkeys(hosts), are_urls=False)
        names = {host_id: host for host, host_id in host_ids.items()}
        on_conflict = (
            f"UPDATE SET state = {WAITING}, depth = excluded.depth, priority = excluded.priority "
            "WHERE excluded.depth < depth"
            if revisit_if_shallower
            else "NOTHING"
        )
        added = self.store.db.executemany(
            f"INSERT INTO squeal_frontier VALUES (?, ?, ?, {WAITING}, ?, ?, ?, ?) ON CONFLICT DO {on_conflict} "
            "RETURNING host_id, priority",
            [(self.id, ids[entry.url], host_ids[host], *entry[1:]) for entry, host in zip(entries, hosts, strict=True)],
        )
        return [(names[host_id], priority) for host_id, priority in added]

    def finish(self, outcomes: Sequence[tuple[Entry, int]]) -> None:
        """Set entries to DONE or FAILED. One that was found at a smaller depth meanwhile goes on waiting."""
        self.store.db.executemany(
            "UPDATE squeal_frontier SET state = ? WHERE crawl_id = ? AND depth = ? "
            "AND url_id = (SELECT id FROM squeal_string WHERE text = ?)",
            [(state, self.id, entry.depth, entry.url) for entry, state in outcomes],
        )

    def waiting_at(self, host: str, limit: int) -> list[Entry]:
        at_host = f"f.state = {WAITING} AND f.host_id = (SELECT id FROM squeal_string WHERE text = ?)"
        return self._entries(f"{at_host} ORDER BY f.priority LIMIT ?", host, limit, index="squeal_frontier_queues")

    def seeds(self) -> list[Entry]:
        return self._entries("f.depth = 0 ORDER BY s.text")

    def urls(self) -> set[str]:
        return {entry.url for entry in self._entries("1")}

    def waiting(self) -> list[Entry]:
        return self._entries(f"f.state = {WAITING} ORDER BY s.text")

    def _entries(self, condition: str, *parameters: object, index: str = "") -> list[Entry]:
        sql = f"""SELECT {_ENTRY} FROM squeal_frontier f {index and "INDEXED BY"} {index}
            CROSS JOIN squeal_string s ON s.id = f.url_id WHERE f.crawl_id = ? AND {condition}"""
        return list(map(Entry._make, self.store.rows(sql, (self.id, *parameters))))

    def log_visits(self, visits: Iterable[tuple[int, int, int | None]]) -> None:
        """Record the position, URL id and document id of a topical crawl's visits, so that it can replay them."""
        self.store.db.executemany(f"INSERT OR REPLACE INTO squeal_trail VALUES ({self.id}, ?, ?, ?)", visits)

    def visit_log(self) -> list[tuple[Entry, int | None]]:
        """Return each logged visit's entry and document id. The current document stands in for a pruned one."""
        rows = self.store.rows(
            f"""SELECT {_ENTRY}, iif(t.document_id IS NOT NULL, coalesce(
                (SELECT id FROM squeal_document WHERE id = t.document_id),
                (SELECT document_id FROM squeal_visit WHERE url_id = t.url_id AND ended_at = {FOREVER})))
            FROM squeal_trail t CROSS JOIN squeal_frontier f USING (crawl_id, url_id)
            CROSS JOIN squeal_string s ON s.id = t.url_id WHERE t.crawl_id = ? ORDER BY t.position""",
            (self.id,),
        )
        return [(Entry(*row[:-1]), row[-1]) for row in rows]

    def hosts(self) -> list[tuple[str, float | None, int, int]]:
        """Return each host with its best waiting priority, and its numbers of waiting and finished URLs."""
        return self.store.rows(
            f"SELECT (SELECT text FROM squeal_string WHERE id = host_id), min(iif(state = {WAITING}, priority)), "
            f"sum(state = {WAITING}), sum(state <> {WAITING}) FROM squeal_frontier WHERE crawl_id = ? GROUP BY host_id",
            (self.id,),
        )

    def retry_failures(self) -> None:
        """Queue failures behind everything untried, or under a page limit they would use up every run."""
        self.store.rows(
            f"UPDATE squeal_frontier SET state = {WAITING}, priority = priority + 1e9 "
            f"WHERE crawl_id = ? AND state = {FAILED}",
            (self.id,),
        )

    def record_limit(self) -> None:
        """Record how many pages are done, since the next run's limit counts from there."""
        done = "SELECT count(*) FROM squeal_frontier WHERE crawl_id = ?1 AND state = ?2"
        self.store.rows(f"UPDATE squeal_crawl SET pages_at_last_limit = ({done}) WHERE id = ?1", (self.id, DONE))

    def delete(self) -> None:
        self.store.rows("DELETE FROM squeal_trail WHERE crawl_id = ?", (self.id,))
        self.store.rows("DELETE FROM squeal_frontier WHERE crawl_id = ?", (self.id,))
        self.store.rows("DELETE FROM squeal_crawl WHERE id = ?", (self.id,))


def clear_scores(store: Store, topic: str) -> None:
    store.rows("DELETE FROM squeal_relevance WHERE topic = ?", (topic,))


def add_scores(store: Store, topic: str, pages: Sequence[tuple[str, float, int]]) -> None:
    """Store the URL, score and position of each page."""
    ids = strings.intern_all(store, [page[0] for page in pages], are_urls=True)
    store.db.executemany(
        "INSERT OR REPLACE INTO squeal_relevance VALUES (?, ?, ?, ?)",
        [(topic, ids[url], score, position) for url, score, position in pages],
    )


def topics(store: Store) -> set[str]:
    return {topic for (topic,) in store.rows("SELECT DISTINCT topic FROM squeal_relevance")}


def scored_url_ids(store: Store, topics: Sequence[str]) -> set[int]:
    sql = "SELECT url_id FROM squeal_relevance WHERE topic IN (SELECT value FROM json_each(?))"
    return {url_id for (url_id,) in store.rows(sql, (as_json(topics),))}


def stored_links(store: Store, document_id: int) -> tuple[bytes, bool, list[str], list[str | None]] | None:
    """Return a document's SHA-256, whether it says nofollow, and its links' destinations and `rel`s, unless pruned."""
    sql = "SELECT b.sha256, d.nofollow FROM squeal_document d JOIN squeal_body b ON b.id = d.body_id WHERE d.id = ?"
    for sha256, nofollow in store.rows(sql, (document_id,)):
        # Not `backlinks.outlinks`: looking up the anchors too would slow a crawl of stored pages.
        sql = "SELECT s.text, l.rel FROM squeal_link l JOIN squeal_string s ON s.id = l.dest_id WHERE l.document_id = ?"
        links = store.rows(sql, (document_id,))
        return sha256, nofollow, [dest for dest, _ in links], [rel for _, rel in links]
    return None


def document_url(store: Store, document_id: int) -> str:
    sql = "SELECT s.text FROM squeal_document d JOIN squeal_string s ON s.id = d.url_id WHERE d.id = ?"
    return str(store.value(sql, (document_id,)))
