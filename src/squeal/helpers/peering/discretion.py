"""Which addresses are not for peers' ears. No name is looked up to decide."""

from __future__ import annotations

import re
from dataclasses import dataclass

from squeal import urls
from squeal.helpers import privacy

# A parameter that lets its bearer in, as in a signed or a reset link.
_TOKEN = re.compile(
    r"[?&;](?:[\w.-]*(?:token|secret|password|passwd|signature|credential|api[_-]?key|sess(?:ion)?[_-]?id)"
    r"|key|sig|pwd|auth|sid|session)=",
    re.IGNORECASE,
)
_MAY_BE_ADDRESS = re.compile(r"[.:]\S|=")
_LONGEST_WORD = 2000  # characters; a longer one is dropped unread


def has_credentials(url: str) -> bool:
    return privacy.without_credentials(url) != url or bool(_TOKEN.search(url))


@dataclass(frozen=True)
class Discretion:
    named: frozenset[str] = frozenset()  # private hosts that the user let out
    found_private: frozenset[str] = frozenset()  # ordinary names that led to private addresses

    def is_private(self, url: str) -> bool:
        return urls.host(url) in self.found_private or not privacy.is_public(url)

    def is_secret(self, url: str) -> bool:
        """A `.test` address may be spoken of, so that a group can work on a replayed web."""
        host = urls.host(url) or ""
        is_made_up = host.endswith(".test") and host not in self.found_private
        return has_credentials(url) or (self.is_private(url) and not is_made_up and host not in self.named)

    def mentions_secret(self, text: str) -> bool:
        return bool(_TOKEN.search(text)) or any(map(self.is_secret, privacy.addresses_in(text)))

    def mentions_private(self, text: str) -> bool:
        """Also of a host that was let out."""
        return any(urls.host(url) in self.named or self.is_private(url) for url in privacy.addresses_in(text))

    def redacted(self, text: str | None) -> str | None:
        def is_unfit(word: str) -> bool:
            return len(word) > _LONGEST_WORD or self.mentions_secret(word)

        return text and " ".join("…" if _MAY_BE_ADDRESS.search(w) and is_unfit(w) else w for w in text.split())
