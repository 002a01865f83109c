"""Credentials that are malformed, and requests that fail."""

import asyncio

import aiohttp
import pytest

import squeal
from squeal.browser.cookies import from_devtools, to_devtools
from squeal.net.failures import explain
from squeal.net.jar import parse_set_cookie
from squeal.net.proxies import Proxies
from squeal.net.replies import Fault
from squeal.pages.visitor import Visitor
from tests.logins.harness import SECRET, fetch


@pytest.mark.parametrize("value", [f"{SECRET}; admin=1", f"{SECRET}\r\nX-Admin: 1"])
def test_a_cookies_value_cannot_begin_another_cookie_or_header(connect, server, monkeypatch, value):
    monkeypatch.setenv("SESSION", value)
    for written in (value, "${SESSION}"):
        with pytest.raises(squeal.ProgrammingError, match="one line") as raised:
            fetch(connect(sites={"a.test": {"cookies": {"session": written}}}), "http://a.test/")
        assert SECRET not in str(raised.value)
    assert not server.requested


def test_only_the_hosts_own_refusal_is_a_closed_port():
    proxy = Proxies("http://127.0.0.1:1").for_url("https://a.test/")

    def fault(error, proxy=None):
        return explain(error, 1, proxy)[0]

    assert fault(aiohttp.ClientConnectorError(None, ConnectionRefusedError())) is Fault.PORT_CLOSED
    assert fault(aiohttp.ClientHttpProxyError(None, (), status=502), proxy) is Fault.PORT_CLOSED
    assert fault(aiohttp.ClientHttpProxyError(None, (), status=403), proxy) is Fault.OTHER
    assert fault(aiohttp.ClientConnectorError(None, ConnectionResetError())) is Fault.OTHER
    assert fault(aiohttp.ClientProxyConnectionError(None, ConnectionRefusedError()), proxy) is Fault.OTHER


def test_all_who_wait_for_a_url_get_the_cause_of_its_failure(web, monkeypatch):
    calls = []

    async def failing(self, url, *arguments, **options):
        calls.append(url)
        await asyncio.sleep(0)
        raise squeal.NotSupportedError("no browser")

    async def visit_thrice(visitor):
        together = await asyncio.gather(*(visitor.visit("http://a.test/") for _ in range(2)), return_exceptions=True)
        return together + await asyncio.gather(visitor.visit("http://a.test/"), return_exceptions=True)

    monkeypatch.setattr(Visitor, "_request", failing)
    errors = web._perform(lambda context: asyncio.run(visit_thrice(Visitor(context.job, web._store, *[None] * 4))))
    assert list(map(str, errors)) == ["no browser"] * 3 and len(calls) == 2


def test_a_cookie_keeps_its_attributes_through_the_browser():
    url = "https://www.a.test/docs/page"
    cookie = parse_set_cookie(url, "s=1; domain=a.test; secure; httponly; samesite=lax")
    assert (cookie.path, cookie.http_only, cookie.same_site) == ("/docs", True, "Lax")
    assert from_devtools(to_devtools(cookie) | {"expires": -1}) == cookie
    assert parse_set_cookie(url, cookie.as_set_cookie()) == cookie
