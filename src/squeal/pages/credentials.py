"""Decide which of the user's credentials go with a request. docs/access.md#your-own-logins states the rules."""

from __future__ import annotations

import hmac
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from squeal import urls
from squeal.net import logins
from squeal.net.addresses import is_loopback
from squeal.net.keyring import Credential, Keyring
from squeal.pages.trust import WrittenHosts
from squeal.pages.typed import TypedUrls
from squeal.sites import Pairs, expand_pairs

if TYPE_CHECKING:
    from squeal.net.jar import Jar


@dataclass(frozen=True, repr=False)
class Access:
    """The credentials for one request: those that it carries, and those that the way to it rules out."""

    sent: Sequence[Credential] = ()
    withheld: Sequence[Credential] = ()

    @property
    def digest(self) -> str | None:
        """What the store keeps of the credentials: enough to tell whether two requests had the same."""
        return _digest(frozenset(credential.identity for credential in self.sent)) if self.sent else None

    @property
    def signs_in(self) -> bool:
        return any(credential.signs_in for credential in self.sent)

    @property
    def jars(self) -> list[Jar]:
        return [credential.jar for credential in self.sent if credential.cookies]

    @property
    def local_storage(self) -> logins.LocalStorage:
        return {origin: items for credential in self.sent for origin, items in credential.local_storage.items()}

    def headers(self, others: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
        """Return the headers to send. Of two with one name, the user's replaces the other."""
        given = [*others, *(header for credential in self.sent for header in credential.headers)]
        by_name = {name.lower(): (name, value) for name, value in given}
        if any(credential.passwords for credential in self.sent):
            by_name.pop("authorization", None)  # the password in the URL becomes that header
        return dict(by_name.values())

    def secrets(self) -> set[str]:
        return {secret for credential in self.sent for secret in credential.secrets()}


class Credentials:
    """The credentials that one job may use."""

    def __init__(self, keyring: Keyring, flag_headers: Pairs, written: WrittenHosts, typed: TypedUrls) -> None:
        self._keyring, self._flag_headers, self._written, self._typed = keyring, flag_headers, written, typed

    @property
    def exist(self) -> bool:
        return bool(self._flag_headers or self._typed.has_passwords or not self._keyring.is_empty)

    def at(self, url: str, via: Sequence[str] = ()) -> Access:
        """Return the access to a URL that was reached by redirects from those in `via`, first to last."""
        if not self.exist:
            return Access()
        covering = self._keyring.at(url) + self._given(url)
        if not covering or self._is_downgrade(url, via):
            return Access(withheld=covering)
        withheld = [credential for credential in covering if _would_cross(credential, url, via)]
        return Access([credential for credential in covering if credential not in withheld], withheld)

    def of_page(self, addresses: Iterable[str], is_rendered: bool, without: Sequence[Credential] = ()) -> Access:
        """Return all that may go into a page: by way of each of its addresses, and of its scripts' requests."""
        found: list[Credential] = []
        for url in addresses if self.exist else ():
            found += self.at(url).sent
            if is_rendered:
                site, origins = urls.site(url), self._written.origins() if self._flag_headers else ()
                found += self._keyring.on_site(url)
                found += [self._flag] if any(urls.site(origin) == site for origin in origins) else []
        return Access([credential for credential in found if credential not in without])

    def secure_form(self, url: str) -> str | None:
        """Return the HTTPS URL to try first, if `http://` was only our guess and secrets would go in the clear."""
        secure = self._typed.over_https(url) if self.exist else None
        if not secure or is_loopback(host := urls.host(url) or "") or urls.authority(url) != host:
            return None
        return secure if self.at(secure).signs_in else None

    @cached_property
    def _flag(self) -> Credential:
        return Credential(self._is_written, "renew send-header", expand_pairs(self._flag_headers, "send-header"))

    def _given(self, url: str) -> list[Credential]:
        """Return the credentials that came with the statement."""
        given = [self._flag] if self._flag_headers and self._is_written(url) else []
        if login := self._typed.login_at(url):
            user, _, password = map(unquote, login.partition(":"))
            basic = b64encode(f"{user}:{password}".encode()).decode()
            given.append(Credential(lambda _: False, "check the password in the URL", passwords=(password, basic)))
        return given

    def _is_written(self, url: str) -> bool:
        origins = self._written.origins()
        return urls.origin(url) in origins or f"http://{urls.authority(url)}" in origins

    def _is_downgrade(self, url: str, via: Sequence[str]) -> bool:
        """Tell whether a URL is HTTP although a redirect to it was HTTPS, or the user wrote its host only so."""
        if not url.startswith("http:"):
            return False
        origins = self._written.origins()
        is_written_secure = f"https://{urls.authority(url)}" in origins and urls.origin(url) not in origins
        return is_written_secure or any(hop.startswith("https:") for hop in via)


def _would_cross(credential: Credential, url: str, via: Sequence[str]) -> bool:
    """Tell whether a credential began the chain at another origin. The step from HTTP up to HTTPS is no crossing."""
    first = next(filter(credential.covers, via), url)
    return urls.authority(first) != urls.authority(url)


@lru_cache(maxsize=1024)
def _digest(identities: frozenset[str]) -> str:
    text = "\n".join(sorted(identities)).encode(errors="replace")
    return hmac.digest(logins.digest_key(logins.folder()), text, "sha256")[:8].hex()
