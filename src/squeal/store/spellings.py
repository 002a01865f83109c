"""Which URLs are one page: by their spelling, by redirects, and as near-duplicates."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from squeal import urls
from squeal.store.database import Row, Store
from squeal.store.derived import Work, urls_of
from squeal.store.duplicates import cluster_of_url_ids

_CURRENT = "v.began_at <= ?2 AND v.ended_at > ?2"

_LANDINGS = f"""
SELECT s.text, final.text FROM json_each(?1) CROSS JOIN squeal_string s ON s.text = value
CROSS JOIN squeal_visit v ON v.url_id = s.id AND {_CURRENT} AND v.verdict = 'ok'
CROSS JOIN squeal_string final ON final.id = v.final_url_id"""

_REDIRECTED_HERE = f"""
SELECT DISTINCT old.text FROM json_each(?1) CROSS JOIN squeal_string s ON s.text = value
CROSS JOIN squeal_visit here ON here.url_id = s.id
CROSS JOIN squeal_visit v ON v.document_id = here.document_id AND v.final_url_id = s.id AND {_CURRENT}
CROSS JOIN squeal_string old ON old.id = v.url_id"""

_WITH_TRACKING = """
SELECT s.text FROM json_each(?1) CROSS JOIN squeal_string s ON s.text > value || '?' AND s.text < value || '@'"""


class Spellings:
    def __init__(self, store: Store, job: Work) -> None:
        self._store = store
        self._job = job

    def keys(self, wanted: Collection[str]) -> dict[str, str]:
        """For each URL, a text that it shares with the other URLs of its page."""
        moved = {urls.loose(url): urls.loose(final) for url, final in self.landings(wanted).items() if url != final}
        keys = {url: moved.get(key := urls.loose(url), key) for url in wanted}
        return {url: urls.loose(self._copies[key][0]) if key in self._copies else key for url, key in keys.items()}

    def landings(self, wanted: Iterable[str]) -> dict[str, str]:
        """For those that are stored and work, the address of the page."""
        return dict(self._rows(_LANDINGS, wanted))

    def of(self, url: str) -> list[str]:
        """The URLs that a link to this page may have."""
        pages = {url, *self.landings(urls.spellings(url)).values()}
        pages.update([copy for page in pages for copy in self._copies.get(urls.loose(page), ())])
        spelled = {spelling for page in pages for spelling in urls.spellings(page)}
        spelled.update([other for (old,) in self._rows(_REDIRECTED_HERE, spelled) for other in urls.spellings(old)])
        keys = set(map(urls.loose, spelled))
        tracked = self._store.rows(_WITH_TRACKING, (json.dumps(list(spelled)),))
        return sorted(spelled.union(found for (found,) in tracked if urls.loose(found) in keys))

    def _rows(self, sql: str, values: Iterable[str]) -> list[Row]:
        return self._store.rows(sql, (json.dumps(list(values)), self._job.read_time))

    @cached_property
    def _copies(self) -> dict[str, list[str]]:
        """By the loose form of a near-duplicate, the URLs of its cluster."""
        cluster_of = cluster_of_url_ids(self._store, self._job)
        members = defaultdict(list)
        for url_id, url in sorted(urls_of(self._store, cluster_of).items(), key=lambda item: item[1]):
            members[cluster_of[url_id]].append(url)
        return {urls.loose(url): cluster for cluster in members.values() for url in cluster}
