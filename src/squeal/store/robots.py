"""robots.txt files, kept between commands."""

from __future__ import annotations

from squeal.store.database import Store, now

LIFETIME = 24 * 3600 * 1_000_000  # the longest that RFC 9309 allows


class StoredRobots:
    """New files wait in memory until `save`, so that fetching never waits for the write lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.unsaved: dict[str, tuple[int, str]] = {}

    def get(self, origin: str) -> str | None:
        rules: str | None = self._store.value(
            "SELECT rules FROM squeal_robots WHERE origin = ? AND fetched_at > ?", (origin, now() - LIFETIME)
        )
        return rules

    def put(self, origin: str, text: str) -> None:
        self.unsaved[origin] = now(), text

    def save(self, busy_timeout: float) -> None:
        if self.unsaved:
            with self._store.writing(busy_timeout):
                rows = [(origin, *entry) for origin, entry in self.unsaved.items()]
                self._store.db.executemany("INSERT OR REPLACE INTO squeal_robots VALUES (?, ?, ?)", rows)
            self.unsaved.clear()
