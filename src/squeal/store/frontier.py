"""The stored part of a crawl: every URL that it has taken on, and whether that is done."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from squeal import urls
from squeal.errors import OperationalError
from squeal.store import strings
from squeal.store.database import Store
from squeal.store.schema import FOREVER

WAITING, DONE, FAILED = range(3)


class Entry(NamedTuple):
    url: str
    priority: float  # lowest first
    depth: int
    parent_body: int | None = None  # see traps.fingerprint; of the page that led here
    streak: int = 0  # see traps.trap_in_streak


@dataclass(frozen=True)
class StoredCrawl:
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
        """Returns the host and priority of each entry that now waits."""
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

    def settle(self, outcomes: Sequence[tuple[Entry, int]]) -> None:
        """An entry that was found at a smaller depth meanwhile goes on waiting."""
        self.store.db.executemany(
            "UPDATE squeal_frontier SET state = ? WHERE crawl_id = ? AND depth = ? "
            "AND url_id = (SELECT id FROM squeal_string WHERE text = ?)",
            [(state, self.id, entry.depth, entry.url) for entry, state in outcomes],
        )

    def waiting_at(self, host: str, limit: int) -> list[Entry]:
        rows = self.store.rows(
            "SELECT s.text, f.priority, f.depth, f.parent_body, f.streak "
            "FROM squeal_frontier f INDEXED BY squeal_frontier_queues CROSS JOIN squeal_string s ON s.id = f.url_id "
            f"WHERE f.crawl_id = ? AND f.state = {WAITING} "
            "AND f.host_id = (SELECT id FROM squeal_string WHERE text = ?) ORDER BY f.priority LIMIT ?",
            (self.id, host, limit),
        )
        return [Entry(*row) for row in rows]

    def seeds(self) -> list[Entry]:
        return self._entries("f.depth = 0")

    def urls(self) -> set[str]:
        return {entry.url for entry in self._entries("1")}

    def waiting(self) -> list[Entry]:
        return self._entries(f"f.state = {WAITING}")

    def _entries(self, condition: str) -> list[Entry]:
        rows = self.store.rows(
            "SELECT s.text, f.priority, f.depth, f.parent_body, f.streak FROM squeal_frontier f "
            f"CROSS JOIN squeal_string s ON s.id = f.url_id WHERE f.crawl_id = ? AND {condition} ORDER BY s.text",
            (self.id,),
        )
        return [Entry(*row) for row in rows]

    def extend_trail(self, visits: Iterable[tuple[int, int, int | None]]) -> None:
        """Each is a position, a URL's id and a document's."""
        self.store.db.executemany(f"INSERT OR REPLACE INTO squeal_trail VALUES ({self.id}, ?, ?, ?)", visits)

    def trail(self) -> list[tuple[Entry, int | None]]:
        """Each visit's entry and document. For one that was pruned, the page's current document stands in."""
        rows = self.store.rows(
            f"""SELECT s.text, f.priority, f.depth, f.parent_body, f.streak, iif(t.document_id IS NOT NULL, coalesce(
                (SELECT id FROM squeal_document WHERE id = t.document_id),
                (SELECT document_id FROM squeal_visit WHERE url_id = t.url_id AND ended_at = {FOREVER})))
            FROM squeal_trail t CROSS JOIN squeal_frontier f USING (crawl_id, url_id)
            CROSS JOIN squeal_string s ON s.id = t.url_id WHERE t.crawl_id = ? ORDER BY t.position""",
            (self.id,),
        )
        return [(Entry(*row[:-1]), row[-1]) for row in rows]

    def hosts(self) -> list[tuple[str, float | None, int, int]]:
        """For each host: the best priority that waits there, how many URLs wait, and how many are settled."""
        return self.store.rows(
            f"SELECT (SELECT text FROM squeal_string WHERE id = host_id), min(iif(state = {WAITING}, priority)), "
            f"sum(state = {WAITING}), sum(state <> {WAITING}) FROM squeal_frontier WHERE crawl_id = ? GROUP BY host_id",
            (self.id,),
        )

    def retry_failures(self) -> None:
        """They go behind everything untried, or under a page limit they would take every run's turn."""
        self.store.rows(
            f"UPDATE squeal_frontier SET state = {WAITING}, priority = priority + 1e9 "
            f"WHERE crawl_id = ? AND state = {FAILED}",
            (self.id,),
        )

    def note_limit(self) -> None:
        settled = "SELECT count(*) FROM squeal_frontier WHERE crawl_id = ?1 AND state = ?2"
        self.store.rows(f"UPDATE squeal_crawl SET pages_at_last_limit = ({settled}) WHERE id = ?1", (self.id, DONE))

    def delete(self) -> None:
        self.store.rows("DELETE FROM squeal_trail WHERE crawl_id = ?", (self.id,))
        self.store.rows("DELETE FROM squeal_frontier WHERE crawl_id = ?", (self.id,))
        self.store.rows("DELETE FROM squeal_crawl WHERE id = ?", (self.id,))
