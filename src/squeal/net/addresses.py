"""Which hosts are not on the public Internet. A host is an address or a name, as `urls.host` gives it."""

from __future__ import annotations

from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from squeal.permissions import Permission

# Why a page is refused, with the remedy.
PRIVATE_ADDRESS = "a private address: write the host yourself, or set allow-private"
PRIVATE_DENIED = f"a private address; {Permission.PRIVATE.remedy}"
VPN_ADDRESSES = (
    "your resolver answers from 198.18.0.0/15, as some VPNs do, so every site looks private: "
    "set proxy to the VPN's own HTTP proxy, or set allow-private"
)

# IPv6 ranges whose last 32 bits are the IPv4 address reached: mapped, translated, compatible, NAT64.
_CARRYING_IPV4 = tuple(map(IPv6Network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")))
_BENCHMARKING = IPv4Network("198.18.0.0/15")  # RFC 2544


@lru_cache(maxsize=4096)
def is_address(host: str) -> bool:
    return _destination(host) is not None


@lru_cache(maxsize=4096)
def is_loopback(host: str) -> bool:
    address = _destination(host)
    return address.is_loopback if address else f".{host}".rstrip(".").endswith(".localhost")


@lru_cache(maxsize=4096)
def is_private(host: str) -> bool:
    """Tell whether a host is private. Without a look-up, the only names known to be are those under localhost."""
    address = _destination(host)
    if address is None:
        return is_loopback(host)
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return not address.is_global or address.is_multicast or address.is_reserved or site_local


def is_from_vpn(host: str) -> bool:
    """Tell whether an address is in the range from which VPNs with "fake IP" resolvers answer for every name."""
    address = _destination(host)
    return address is not None and address in _BENCHMARKING


def _destination(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return None
    if isinstance(address, IPv4Address) or address.is_loopback:
        return address
    if any(address in network for network in _CARRYING_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address
