"""When each host was last asked by any process that uses a store, so that together they keep to its pace.

The times are in a small file of their own beside the store, because a request must never wait for the store's write
lock. Nothing is held between two calls, so a killed process blocks nobody. Sharing is best effort: if the file cannot
be used, each process still keeps its own pace.
"""

from __future__ import annotations

import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import apsw

_BUSY_MILLISECONDS = 200  # another process holds the file for far less than one
_KEPT_SECONDS = 3600
_SETUP = """
PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS host (
    authority TEXT PRIMARY KEY, last_start REAL NOT NULL, paused_until REAL NOT NULL
) WITHOUT ROWID"""
_NOTE = """
INSERT INTO host VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last_start = ?2, paused_until = ?3"""


class StoredPace:
    def __init__(self, store_path: Path) -> None:
        self._path = f"{store_path.resolve()}-pace"

    def claim(self, authority: str, gap: float, longest_wait: float) -> float:
        """Take the host's next turn and return 0, or return the seconds until another try may succeed."""
        with suppress(apsw.Error), self._db:
            self._db.execute("DELETE FROM host WHERE false")  # takes the write lock before the read
            now = time.time()
            sql = "SELECT max(last_start + ?, paused_until) FROM host WHERE authority = ?"
            wait: float = (self._db.execute(sql, (gap, authority)).get or now) - now
            if 0 < wait <= longest_wait:  # a longer wait means that the clock was put back
                return wait
            self._db.execute(_NOTE, (authority, now, 0))
        return 0.0

    def note_start(self, authority: str) -> None:
        self._update("last_start = ?", time.time(), authority)

    def note_pause(self, authority: str, seconds: float) -> None:
        self._update("paused_until = max(paused_until, ?)", time.time() + seconds, authority)

    def close(self) -> None:
        if "_db" in vars(self):
            with suppress(apsw.Error):
                self._db.execute("DELETE FROM host WHERE last_start < ?", (time.time() - _KEPT_SECONDS,))
            self._db.close()

    def _update(self, assignment: str, moment: float, authority: str) -> None:
        with suppress(apsw.Error):
            self._db.execute(f"UPDATE host SET {assignment} WHERE authority = ?", (moment, authority))

    @cached_property
    def _db(self) -> apsw.Connection:
        db = apsw.Connection(self._path)
        db.set_busy_timeout(_BUSY_MILLISECONDS)
        db.execute(_SETUP).fetchall()
        return db
