"""The group of peers, and a study of how such groups route their queries."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from squeal.connection.arguments import check_at_least, listed
from squeal.connection.base import BaseConnection
from squeal.language.listener import Listener

if TYPE_CHECKING:
    from squeal.apps.peers import Peer
    from squeal.apps.studies.peers import PeerPoint


class PeerMethods(BaseConnection):
    def peers(self, *, listener: Listener | None = None) -> list[Peer]:
        """Every known peer, and whether those that are listed or approved answer."""
        from squeal.apps.peers import list_peers

        return self._perform(lambda context: list_peers(context), listener)

    def approve_peers(self, addresses: str | Iterable[str]) -> list[str]:
        """Let these have the key and our queries. Returns the addresses as they are kept."""
        from squeal.apps.peers import decide
        from squeal.store.peers import APPROVED

        with self._in_use():
            return decide(self._store, self.settings, listed(addresses), APPROVED)

    def remove_peers(self, addresses: str | Iterable[str]) -> list[str]:
        """Send nothing more to these, even if they are listed, and do not offer them for approval again."""
        from squeal.apps.peers import decide
        from squeal.store.peers import REMOVED

        with self._in_use():
            return decide(self._store, self.settings, listed(addresses), REMOVED)

    def study_peers(
        self,
        size: int = 70,
        routings: str | Iterable[str] = (),
        *,
        rounds: int = 20,
        step: int | None = None,
        neighbours: int = 3,
        ttl: int = 2,
        pages_per_peer: int | None = None,
        random_seed: int = 0,
        plot: str | os.PathLike[str] | None = None,
        listener: Listener | None = None,
    ) -> list[PeerPoint]:
        """Simulate `size` peers, each with stored pages on a topic. Gives a point for every `step` rounds."""
        from squeal.apps.studies.peers import Plan, study_peers

        check_at_least(2, **{"the number of peers": size})
        check_at_least(1, rounds=rounds, step=step, neighbours=neighbours, ttl=ttl, pages_per_peer=pages_per_peer)
        check_at_least(0, random_seed=random_seed)
        plan = Plan(size, pages_per_peer, rounds, step or -(-rounds // 4), neighbours, ttl, random_seed)
        return self._perform(
            lambda context: study_peers(
                context, plan, listed(routings), Path(plot) if plot else None, context.job.on_status
            ),
            listener,
        )
