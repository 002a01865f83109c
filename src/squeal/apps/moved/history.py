"""What the store holds of a page over time: its versions, and its present state."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from squeal.relations.relation import Context
from squeal.store import history
from squeal.store.visits import Age


class Version(NamedTuple):
    document_id: int
    title: str
    first_seen: int
    last_seen: int


class History(NamedTuple):
    versions: list[Version]  # oldest first
    is_live: bool  # at the last visit; an archive says nothing about today
    is_fresh: bool  # it need not be visited again
    has_left: bool  # it is gone, or redirects
    redirects_to: str | None
    first_visited: int
    changes: list[int]  # when it was seen to differ from the visit before

    @property
    def has_kept_title(self) -> bool:
        return self.versions[0].title == self.versions[-1].title


def histories(context: Context, wanted: Collection[str]) -> dict[str, History]:
    job, found = context.job, {}
    for url, visits in history.histories(context.store, wanted, job.read_time).items():
        last = visits[-1]
        redirects_to = last.final_url if last.final_url != url else None
        is_current = last.ended_at > job.read_time and not (last.imported and job.settings.uses_network)
        found[url] = History(
            versions=[
                Version(visit.document_id, visit.title or "", visit.began_at, visit.checked_at)
                for visit in visits
                if visit.document_id and visit.final_url == url
            ],
            is_live=bool(last.document_id and is_current and not redirects_to),
            is_fresh=job.policy.is_fresh(Age("ok", last.checked_at, last.imported, None)),
            has_left=last.verdict == "gone" or bool(redirects_to),
            redirects_to=redirects_to,
            first_visited=visits[0].began_at,
            changes=[visit.began_at for visit in visits[1:]],
        )
    return found
