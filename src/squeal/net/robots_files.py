"""Gets each origin's robots.txt once: from memory, the cache or the site."""

from __future__ import annotations

from dataclasses import replace

from squeal import urls
from squeal.net import robots
from squeal.net.cookies import Cookies
from squeal.net.memo import Memo
from squeal.net.redirects import follow
from squeal.net.replies import Fault, Reply, RobotsCache, Verdict
from squeal.net.routes import MayBePrivate, Router
from squeal.net.scheduler import Scheduler
from squeal.net.transport import Request

_MAX_REDIRECTS = 10  # RFC 9309 asks for at least five


def robots_url(url: str) -> str:
    return f"{urls.origin(url)}/robots.txt"


def is_robots_url(url: str) -> bool:
    return url.endswith("/robots.txt") and url.count("/") == 3


class RobotsFiles:
    def __init__(self, user_agent: str, cache: RobotsCache, router: Router, scheduler: Scheduler) -> None:
        self._user_agent = user_agent
        self._cache = cache
        self._router = router
        self._scheduler = scheduler
        # Short-lived, because a text from the cache may be nearly a day old already.
        self._known: Memo[robots.Rules | Reply] = Memo(size=4096, lifetime=600)

    async def rules_for(self, url: str, may_be_private: MayBePrivate) -> robots.Rules | Reply:
        """Return the rules that cover `url`, or the reply that its whole origin gets for lack of them."""
        origin = urls.origin(url)
        return await self._known.get(origin, lambda: self._load(origin, may_be_private))

    def forget_failures(self) -> None:
        self._known.forget(lambda known: isinstance(known, Reply))

    async def _load(self, origin: str, may_be_private: MayBePrivate) -> robots.Rules | Reply:
        cached = self._cache.get(origin)
        text = await self._fetch(origin, may_be_private) if cached is None else cached
        return text if isinstance(text, Reply) else robots.Rules(text, self._user_agent)

    async def _fetch(self, origin: str, may_be_private: MayBePrivate) -> str | Reply:
        cookies = Cookies()

        async def request(url: str) -> Reply:
            route = await self._router.route(url, may_be_private)
            if isinstance(route, Reply):
                reply = route
            else:
                reply = await self._scheduler.send(Request(route, None, cookies, robots.MAX_BYTES))
            return reply if urls.is_http(reply.location or "") else replace(reply, location=None)

        reply, chain = await follow(robots_url(origin), request, limit=_MAX_REDIRECTS)
        url = chain.url
        status = reply.status or 0
        if 300 <= status < 400:  # redirects that lead nowhere count as no file
            return ""
        if reply.verdict == "ok":
            text = robots.decode(reply.body)
        elif 400 <= status < 500 and status not in (407, 408, 429):  # a 407 is the proxy's answer
            text = ""
        else:
            failure = Reply.unrequested(origin, *_explain(reply, elsewhere=urls.origin(url) != origin))
            fault = None if chain.hops else reply.fault  # an origin that redirects has answered
            return replace(failure, fault=fault, body=reply.body)  # the body may show that it is a bot wall
        self._cache.put(origin, text)
        if is_robots_url(url) and urls.origin(url) != origin:  # as from http to https: saves a request
            self._cache.put(urls.origin(url), text)
        return text


def _explain(reply: Reply, elsewhere: bool) -> tuple[Verdict, str]:
    if reply.status or reply.fault is Fault.TIMED_OUT:
        what = f"robots.txt answered {reply.error}" if (reply.status or 0) >= 400 else f"robots.txt: {reply.error}"
        return reply.verdict, f"{what}; the site is left alone for now"
    if elsewhere:  # that another host is gone does not mean that this one is
        verdict = "error" if reply.verdict == "gone" else reply.verdict
        return verdict, f"robots.txt redirects to {urls.origin(reply.url)}: {reply.error}"
    return reply.verdict, str(reply.error)
