"""The group of peers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from squeal.connection.arguments import Texts, listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.language.listener import Listener

if TYPE_CHECKING:
    from squeal.apps.peers import Peer

_Addresses = Annotated[Texts, Arg("HOST[:PORT], or http://HOST:PORT without TLS", "ADDRESS")]


class PeerMethods(BaseConnection):
    @operation(columns=("address", "state", "name", "via", "status"))
    def peers(self, *, listener: Listener | None = None) -> list[Peer]:
        """Show the known peers, and whether they answer.

        Only those that are listed or approved are asked.
        """
        from squeal.apps.peers import list_peers

        return self._perform(list_peers, listener)

    @operation(fetches=False)
    def approve_peers(self, addresses: _Addresses) -> list[str]:
        """Let peers have the key and your queries.

        Return the addresses as they are kept.
        """
        from squeal.apps.peers import decide
        from squeal.store.peers import APPROVED

        with self._in_use():
            return decide(self._store, self.settings, listed(addresses), APPROVED)

    @operation(fetches=False)
    def remove_peers(self, addresses: _Addresses) -> list[str]:
        """Send peers nothing more.

        That holds even if they are listed, and they are not offered for approval again.
        """
        from squeal.apps.peers import decide
        from squeal.store.peers import REMOVED

        with self._in_use():
            return decide(self._store, self.settings, listed(addresses), REMOVED)
