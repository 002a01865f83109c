"""One polite HTTP exchange for a URL. Following a page's redirects is the caller's job."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace

from squeal import urls
from squeal.net.cookies import Cookies, RequestCookies
from squeal.net.names import LookUp, Names, system_look_up
from squeal.net.pace import SharedPace, WaitBudget
from squeal.net.replies import Reply, RobotsCache
from squeal.net.robots_files import RobotsFiles, is_robots_url, robots_url
from squeal.net.routes import MayBePrivate, Router
from squeal.net.scheduler import Scheduler
from squeal.net.transport import OpenTransport, Request, open_http
from squeal.settings import Settings

__all__ = ["Client", "Cookies"]


class Client:
    """A client is created and used on one running event loop.

    `known_host` gives a host name that has resolved before, to tell a dead name from a dead network.
    """

    def __init__(
        self,
        settings: Settings,
        robots_cache: RobotsCache,
        known_host: Callable[[], str | None],
        look_up: LookUp = system_look_up,
        open_transport: OpenTransport = open_http,
        shared_pace: SharedPace | None = None,
        has_room: asyncio.Event | None = None,
    ) -> None:
        self._names = Names(look_up, known_host, settings.timeout)
        self._router = Router(settings, self._names)
        self._transport = open_transport(settings)
        self.scheduler = Scheduler(settings, self._transport, shared_pace, has_room)
        self._robots = RobotsFiles(settings.user_agent, robots_cache, self._router, self.scheduler)

    async def get(
        self,
        url: str,
        *,
        may_be_private: MayBePrivate,
        headers: Mapping[str, str] | None = None,
        cookies: RequestCookies | None = None,
        obey_robots: bool = True,
        first_bytes: int | None = None,
        retry: bool = True,
        timeout: float | None = None,
        wait_budget: WaitBudget | None = None,
        method: str = "GET",
        body: bytes | None = None,
        on_sent: Callable[[], None] | None = None,
    ) -> Reply:
        """Request a URL. Whatever goes wrong with it or its site is in the reply, and is never raised.

        `may_be_private` is asked about a host only when that is, or resolves to, a private address.
        With `first_bytes`, a longer body is cut there instead of being too big.
        With `wait_budget`, the URL is `skipped` if its host is too slow.
        """
        route, url = await self._router.route(url, may_be_private), urls.without_password(url)
        if isinstance(route, Reply):
            return replace(route, url=url)
        crawl_delay = 0.0
        if obey_robots and not is_robots_url(route.url):
            rules = await self._robots.rules_for(route.url, may_be_private)
            if isinstance(rules, Reply):
                return replace(rules, url=url, headers={})
            if not rules.allows(route.url):
                return Reply.unrequested(url, "disallowed", "disallowed by robots.txt")
            crawl_delay = rules.crawl_delay
        request = Request(route, headers, cookies, first_bytes, retry, timeout, wait_budget, method, body, on_sent)
        reply = await self.scheduler.send(request, crawl_delay)
        reply.url = url
        return reply

    async def sitemaps(self, url: str, *, may_be_private: MayBePrivate) -> list[str] | Reply:
        """Return the sitemaps that the robots.txt of `url` lists, or the failure to get it."""
        route = await self._router.route(url, may_be_private)
        if isinstance(route, Reply):
            return route
        rules = await self._robots.rules_for(route.url, may_be_private)
        if isinstance(rules, Reply):
            return rules
        targets = (urls.resolve(robots_url(route.url), listed) for listed in rules.sitemaps)
        return list(dict.fromkeys(target[0] for target in targets if target and urls.is_http(target[0])))

    def begin(self) -> None:
        """Start a command: what failed before will be tried again, unless its host is still resting."""
        self._names.forget_failures()
        self._robots.forget_failures()
        self.scheduler.forget_idle_hosts()

    async def close(self) -> None:
        await self._transport.close()
