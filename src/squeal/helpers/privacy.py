"""Decide which addresses must not be mentioned to a public helper, without looking up any name."""

from __future__ import annotations

import re

from squeal import urls
from squeal.net.addresses import is_address, is_private
from squeal.store.database import Store
from squeal.store.visits import fetched_with_credentials

_LOCAL_SUFFIXES = (".test", ".localhost", ".local", ".internal", ".lan", ".home.arpa")
# Without a scheme, only what a person would take for an address: to a URL parser, `10.5` and `otter` are hosts.
_ADDRESS = re.compile(
    r"""(?<=://) (?: [^\s/?#]*@ )? (?: \[[^\]\s]*\] | [\w.%-]+ )
      | (?<![\w.%-]) (?: [\w.%-]+ : [^\s/@:]+ @ [\w.-]+
                       | \d{1,3} (?:\.\d{1,3}){3} (?![\w-]|\.\w)
                       | (?:[\w-]+\.)+ [^\W\d][\w-]*
                       | [^\W\d][\w-]* :\d{2,5} (?=/)
                       | localhost (?=[:/]) )
      | \[ [\da-f]*:[\da-f]*:[\da-f:.]+ \]""",
    re.VERBOSE | re.IGNORECASE,
)


def is_public(url: str) -> bool:
    """Tell whether the host of a normalised URL is on the public Internet."""
    host = (urls.host(url) or "").rstrip(".")
    if is_address(host):
        return not is_private(host)
    return "." in host and not host.endswith(_LOCAL_SUFFIXES)


def is_confidential(url: str) -> bool:
    return not is_public(url) or without_credentials(url) != url


def may_quote(store: Store, *addresses: str) -> bool:
    """Tell whether a page's words may go to a helper, given the address that was asked for and the final one."""
    return not any(map(is_confidential, addresses)) and not fetched_with_credentials(store, addresses)


def mentions_confidential(words: str) -> bool:
    return any(map(is_confidential, addresses_in(words)))


def addresses_in(words: str) -> list[str]:
    """Return the addresses in a text, as URLs without a path."""
    found = (urls.normalize(f"http://{address}", keep_password=True) for address in _ADDRESS.findall(words))
    return list(filter(None, found))


def without_credentials(url: str) -> str:
    scheme, mark, rest = url.partition("://")
    return scheme + mark + re.sub(r"^[^/?]*@", "", rest)
