"""Following redirects. Pages, robots.txt files, sitemaps and helpers' services differ only in the arguments."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

MAX_REDIRECTS = 20  # the Fetch standard's limit, as in browsers
LOOP = "redirect loop"

Hop = tuple[str, int, str]  # from, status, to


class Redirecting(Protocol):
    """A response, as far as following it needs."""

    @property
    def status(self) -> int | None: ...

    @property
    def location(self) -> str | None: ...


Response = TypeVar("Response", bound=Redirecting)


def too_many(limit: int = MAX_REDIRECTS) -> str:
    return f"more than {limit} redirects"


@dataclass(slots=True)
class RedirectChain:
    """The redirects met so far. `url` is where the last one leads, and `error` is why it must not be followed."""

    url: str
    limit: int = MAX_REDIRECTS
    hops: list[Hop] = field(default_factory=list)
    error: str | None = None

    def add(self, status: int | None, target: str, is_loop: bool = False) -> None:
        self.hops.append((self.url, status or 0, target))
        self.url = target
        self.error = LOOP if is_loop else too_many(self.limit) if len(self.hops) > self.limit else None


async def follow(
    url: str,
    request: Callable[[str], Awaitable[Response]],
    *,
    limit: int = MAX_REDIRECTS,
    loop_key: Callable[[str], Hashable] | None = None,
) -> tuple[Response, RedirectChain]:
    """Request `url` and then each `location` that it leads to, and return the last response with the chain.

    A request whose `loop_key` has come before is a loop. Without that function, only `limit` ends one.
    """
    chain, seen = RedirectChain(url, limit), set()
    while True:
        if loop_key:
            seen.add(loop_key(chain.url))
        response = await request(chain.url)
        if target := response.location:
            chain.add(response.status, target, is_loop=loop_key is not None and loop_key(target) in seen)
        if not target or chain.error:
            return response, chain
