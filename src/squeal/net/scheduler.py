"""Sends each request when its host's pace and the limits on concurrency allow, and retries it.

A request takes, in this order: one of its host's places, which it keeps through its retries; the head of
its host's line, where it waits out the pace; and one of the slots that all hosts share. So a request that
is waiting for its host holds nothing that another host needs.
"""

from __future__ import annotations

import asyncio
import itertools
import time
from dataclasses import dataclass, field

from squeal import urls
from squeal.net.open_files import busy_socket_limit
from squeal.net.pace import LONGEST_WAIT, Pace, SharedPace, delay_for
from squeal.net.replies import Fault, Reply
from squeal.net.retries import decide_retry
from squeal.net.routes import Route
from squeal.net.transport import Request, Transport
from squeal.settings import Settings

_HOSTS_BEFORE_SWEEP = 1024


@dataclass(slots=True)
class _Host:
    authority: str
    pace: Pace
    places: asyncio.Semaphore
    line: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0


class Scheduler:
    def __init__(
        self,
        settings: Settings,
        transport: Transport,
        shared_pace: SharedPace | None = None,
        has_room: asyncio.Event | None = None,
    ) -> None:
        """No request is sent while `has_room` is clear, so that replies cannot pile up in memory."""
        self._shared_pace, self._has_room = shared_pace, has_room
        self._settings = settings
        self._transport = transport
        self._slots = asyncio.Semaphore(min(settings.concurrency, busy_socket_limit()))
        self._hosts: dict[str, _Host] = {}
        self._sweep_at = _HOSTS_BEFORE_SWEEP
        self._taken_over: dict[str, Pace] = {}

    async def send(self, request: Request, crawl_delay: float = 0.0) -> Reply:
        host = self._host(request.route)
        host.pace.crawl_delay = max(host.pace.crawl_delay, crawl_delay)
        host.users += 1
        try:
            async with host.places:
                return await self._send_with_retries(host, request)
        finally:
            host.users -= 1

    def take_over(self, authority: str, pause: float) -> None:
        """Go on from another process, which may have just asked this host and been told to wait `pause` seconds."""
        pace = self._taken_over[authority] = Pace(0, last_start=time.monotonic())
        pace.pause(pause, time.monotonic())

    def pause_of(self, authority: str) -> float:
        """Return the seconds for which the host has asked to be left alone."""
        pace = self._hosts[authority].pace if authority in self._hosts else self._taken_over.get(authority, Pace(0))
        return max(0, max(pace.paused_until, pace.resting_until) - time.monotonic())

    def is_saturated(self) -> bool:
        """Tell whether as many requests are in flight as `concurrency` allows."""
        return self._slots.locked()

    def forget_idle_hosts(self) -> None:
        now = time.monotonic()
        self._hosts = {name: host for name, host in self._hosts.items() if host.users or host.pace.wait(now)}
        self._sweep_at = max(_HOSTS_BEFORE_SWEEP, 2 * len(self._hosts))

    def _host(self, route: Route) -> _Host:
        authority = urls.authority(route.url)
        if authority not in self._hosts:
            if len(self._hosts) >= self._sweep_at:
                self.forget_idle_hosts()
            pace = self._taken_over.pop(authority, None) or Pace(0)
            pace.delay = delay_for(self._settings.for_site("delay", route.url), route.to_loopback)
            self._hosts[authority] = _Host(authority, pace, asyncio.Semaphore(self._settings.per_host))
        return self._hosts[authority]

    async def _send_with_retries(self, host: _Host, request: Request) -> Reply:
        reply = None
        for retries_made in itertools.count():
            attempt = await self._attempt(host, request)
            if not attempt.requested:
                return reply or attempt
            reply = attempt
            retry_in, pause = decide_retry(reply, reply.fault is Fault.DROPPED, retries_made, time.time())
            if pause is not None:
                host.pace.pause(pause, time.monotonic())
                if pause > LONGEST_WAIT:
                    reply.verdict = "blocked"
                    reply.error = f"{reply.error} with a Retry-After of {pause:.0f} s, too long to wait for"
                elif shared := self._shared_with(host):
                    shared.note_pause(host.authority, pause)
            if retry_in is None or not request.retry:
                break
            await asyncio.sleep(retry_in)
        host.pace.finish_url(throttled=pause is not None, now=time.monotonic())
        return attempt

    async def _attempt(self, host: _Host, request: Request) -> Reply:
        await host.line.acquire()
        at_head = True

        def leave_line() -> None:
            nonlocal at_head
            if at_head:
                at_head = False
                host.line.release()

        def on_connected() -> None:
            host.pace.last_start = time.monotonic()
            if shared := self._shared_with(host):
                shared.note_start(host.authority)
            leave_line()

        try:
            if refusal := await self._take_slot(host, request):
                return refusal
            # The server sees a request only once it is connected, so the next one's delay runs from then.
            host.pace.last_start = began = time.monotonic()
            if not host.pace.gap:
                leave_line()
            try:
                if request.on_sent:
                    request.on_sent()
                return await self._transport.send(request, on_connected)
            finally:
                self._slots.release()
                if request.wait_budget:
                    request.wait_budget.note_response(host.authority, time.monotonic() - began)
        finally:
            leave_line()

    async def _take_slot(self, host: _Host, request: Request) -> Reply | None:
        """Take a slot at a moment when the host may be asked, or else return the reply with which to give up."""
        pace, shared = host.pace, self._shared_with(host)
        wait = pace.wait(time.monotonic())
        while not (refusal := _refusal(host, request, wait)):
            if wait:
                await asyncio.sleep(wait)
            await self._acquire_slot()
            wait = pace.wait(time.monotonic())  # a Retry-After may have come meanwhile
            if not wait and shared:
                wait = shared.claim(host.authority, pace.gap, LONGEST_WAIT)
            if not wait:
                return None
            self._slots.release()
        return refusal

    async def _acquire_slot(self) -> None:
        await self._slots.acquire()
        try:
            if self._has_room:  # waited for with the slot held, which bounds the burst when there is room again
                await self._has_room.wait()
        except asyncio.CancelledError:
            self._slots.release()
            raise

    def _shared_with(self, host: _Host) -> SharedPace | None:
        """Return the record of other processes, unless the host has no pace, or one too slow to wait for."""
        return self._shared_pace if 0 < host.pace.gap <= LONGEST_WAIT else None


def _refusal(host: _Host, request: Request, wait: float) -> Reply | None:
    """Return the reply that a request gets in place of this wait, if it is too long."""
    now, url = time.monotonic(), request.route.url
    if request.wait_budget and not request.wait_budget.allows_wait(host.authority, wait, host.pace.delay):
        return Reply.unrequested(url, "skipped", f"{host.authority} is slow: {host.pace.why_slow(now)}")
    reason = host.pace.refusal(now)
    return Reply.unrequested(url, "blocked", reason) if reason else None
