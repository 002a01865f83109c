"""The reasons, found among its requests, why a rendered page may lack something."""

from __future__ import annotations

from collections.abc import Iterator

from squeal import urls
from squeal.browser.interface import PageWarning
from squeal.browser.traffic import DATA, Exchange, Traffic
from squeal.document.problems import Kind
from squeal.wording import counted

_MAX_NAMED = 3


def warnings_for(traffic: Traffic, is_empty: bool, script_error: str | None) -> Iterator[PageWarning]:
    """Yield warnings. On a page that did fill, what failed at other sites is taken for analytics and advertising."""
    site = urls.site(traffic.url)
    succeeded = {each.asked.url for each in traffic.exchanges if each.reply and each.reply.verdict == "ok"}
    failures = {
        urls.without_password(each.asked.url): each
        for each in traffic.exchanges
        if _is_needed(each) and each.asked.url not in succeeded and (is_empty or urls.site(each.asked.url) == site)
    }
    for url, exchange in list(failures.items())[:_MAX_NAMED]:
        kind = Kind.OTHER if _is_lasting(exchange) else Kind.NOT_LOADED
        yield PageWarning(f"the page could not load {url}: {exchange.as_loaded().error}", kind)
    if len(failures) > _MAX_NAMED:
        yield PageWarning(
            f"{counted(len(failures) - _MAX_NAMED, 'more request')} of the page failed (see the relation request)"
        )
    if traffic.limit_reached:
        yield PageWarning(f"the page was refused more after {traffic.limit_reached}")
    for url, method in list(dict.fromkeys(traffic.blocked_navigations))[:_MAX_NAMED]:
        attempt = "the page tried to go" if method == "GET" else "a script sent a form"
        yield PageWarning(f"{attempt} to {urls.without_password(url)}, which was not followed")
    if script_error and is_empty and not failures:
        yield PageWarning(f"a script of the page failed: {script_error}")
    if traffic.has_stream and is_empty:
        yield PageWarning(
            "the page asked for a live connection (WebSocket or EventSource), which rendering does not make"
        )


def _is_lasting(exchange: Exchange) -> bool:
    """Tell whether a request would fail at any other time too, so that the page is as complete as it gets."""
    reply = exchange.reply
    return reply is not None and (reply.status in (404, 410) or reply.verdict == "disallowed")


def _is_needed(exchange: Exchange) -> bool:
    return exchange.asked.kind in DATA | {"Script"} and not exchange.is_polling
