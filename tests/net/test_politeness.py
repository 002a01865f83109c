"""The server is also the proxy here, so that it can be many hosts."""

import asyncio
import threading
import time
from collections import Counter

import aiohttp
import pytest

from squeal.net import connector, open_files, scheduler
from tests.net.harness import Resolver, gaps
from tests.server import Reply

pytestmark = pytest.mark.usefixtures("no_gc_pauses")

JITTER = 0.05  # the server's thread may be late to note a request


def to_host(server, name):
    return [request for request in server.log if request.headers["Host"] == name]


def test_limits_on_requests_in_flight(fetcher, server):
    active, peaks, lock = Counter(), Counter(), threading.Lock()

    def page(handler):
        keys = [handler.headers["Host"], "all"]
        with lock:
            active.update(keys)
            peaks.update(active - peaks)
        time.sleep(0.1)
        with lock:
            active.subtract(keys)
        return "hi"

    server.pages.update({f"http://{name}.test/": page for name in "abc"})
    client = fetcher(proxy=server.url, delay=0, per_host=2, concurrency=5)
    client.get_all([f"http://{name}.test/?{n}" for name in "abc" for n in range(6)], obey_robots=False)
    assert peaks.pop("all") == 5
    assert max(peaks.values()) == 2


def test_no_request_is_sent_while_there_is_no_room_for_its_reply(fetcher, server):
    server.pages["/"], has_room = "hi", asyncio.Event()
    client = fetcher(concurrency=1, has_room=has_room)
    with pytest.raises(TimeoutError):
        client.run(asyncio.wait_for(client.request(f"{server.url}/", obey_robots=False), 0.3))
    assert server.log == []
    has_room.set()
    assert client.get(f"{server.url}/", obey_robots=False).body == b"hi", "the cancelled request gave its slot back"


def test_the_default_delay_includes_robots_txt(fetcher, server):
    fetcher(proxy=server.url).get("http://a.test/")
    assert gaps(server.log)[0] > 0.5 - JITTER


def test_spacing_holds_when_slots_free_up_together(fetcher, server):
    server.pages.update({f"http://slow{n}.test/": Reply(wait=0.5) for n in range(3)})
    urls = [*server.pages, *(f"http://a.test/{n}" for n in range(3))]
    fetcher(proxy=server.url, delay=0.15, per_host=3, concurrency=3).get_all(urls, obey_robots=False)
    assert min(gaps(to_host(server, "a.test"))) > 0.15 - JITTER


def test_spacing_holds_when_one_connection_is_slow_to_open(fetcher, server, monkeypatch):
    waits, connect = [0.3], aiohttp.TCPConnector.connect

    async def slow_at_first(*arguments, **options):
        await asyncio.sleep(waits.pop() if waits else 0)
        return await connect(*arguments, **options)

    monkeypatch.setattr(aiohttp.TCPConnector, "connect", slow_at_first)
    fetcher(delay=0.25).get_all([f"{server.url}/1", f"{server.url}/2"], obey_robots=False)
    assert gaps(server.log)[0] > 0.25 - JITTER


def test_crawl_delay_slows_only_its_host(fetcher, server):
    server.pages["http://a.test/robots.txt"] = "User-agent: *\nCrawl-delay: 0.4"
    urls = ["http://a.test/1", "http://a.test/2", "http://b.test/1", "http://b.test/2"]
    fetcher(proxy=server.url, delay=0, concurrency=1).get_all(urls)
    assert min(gaps(to_host(server, "a.test"))) > 0.4 - JITTER
    assert server.requested[-1] == "http://a.test/2"


def test_retry_after_pauses_only_its_host(fetcher, server):
    server.pages["http://a.test/1"] = [Reply(status=429, headers={"Retry-After": "1"}), "fine"]
    urls = ["http://a.test/1", "http://a.test/2", "http://b.test/1", "http://b.test/2"]
    replies = fetcher(proxy=server.url, delay=0, concurrency=1).get_all(urls, obey_robots=False)
    throttled, *later = to_host(server, "a.test")
    assert min(request.time for request in later) - throttled.time > 1 - JITTER
    assert set(server.requested[-2:]) == set(urls[:2])
    assert replies[0].body == b"fine"


def test_a_long_retry_after_rests_the_host_across_commands(fetcher, server):
    server.pages["/1"] = Reply(status=503, headers={"Retry-After": "3600"})
    client = fetcher(per_host=1)
    first, queued = client.get_all([f"{server.url}/1", f"{server.url}/2"])
    client.client.begin()
    later = client.get(f"{server.url}/3")
    assert (first.verdict, first.status, first.requested) == ("blocked", 503, True)
    for reply in (queued, later):
        assert (reply.verdict, reply.status, reply.requested) == ("blocked", None, False)
    assert all("3600 s" in reply.error for reply in (first, queued, later))
    assert server.requested == ["/1"]


def test_a_long_crawl_delay_is_not_waited_for(fetcher, server):
    server.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
    client = fetcher()
    reply = client.get(server.url)
    assert (reply.verdict, reply.requested) == ("blocked", False)
    assert "Crawl-delay of 3600 s" in reply.error
    replies = fetcher(cache=client.cache).get_all([f"{server.url}/1", f"{server.url}/2"])
    assert [reply.requested for reply in replies] == [True, False]


def test_a_host_that_throttles_everything_rests(fetcher, server):
    server.pages["/"] = Reply(status=429)
    replies = fetcher(per_host=1).get_all(f"{server.url}/?{n}" for n in range(50))
    assert {reply.verdict for reply in replies} == {"blocked"}
    assert len(server.requested) == 5 * 3


def test_a_host_that_throttles_each_url_once_does_not_rest(fetcher, server):
    server.pages.update({f"/{n}": [Reply(status=429), "fine"] for n in range(20)})
    replies = fetcher().get_all(server.url + path for path in server.pages)
    assert {reply.verdict for reply in replies} == {"ok"}


def test_cancelling_releases_everything(fetcher, server):
    server.pages.update({"/robots.txt": [Reply(wait=5), ""], "/slow": Reply(wait=5), "/": "hi"})
    client = fetcher(per_host=2, concurrency=1, delay=0.01)

    async def cancel_once_asked(requests):
        tasks = [asyncio.create_task(client.request(f"{server.url}/slow")) for _ in range(5)]
        while len(server.log) < requests:
            await asyncio.sleep(0.01)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        assert all(task.cancelled() for task in tasks)

    client.run(cancel_once_asked(1))
    client.run(cancel_once_asked(3))
    assert client.run(asyncio.wait_for(client.request(server.url), 20)).body == b"hi"


def test_a_wide_crawl_keeps_few_hosts_and_sockets(fetcher, server, monkeypatch):
    monkeypatch.setattr(scheduler, "_HOSTS_BEFORE_SWEEP", 8)
    monkeypatch.setattr(connector, "idle_socket_limit", lambda: 4)
    handlers = []
    server.pages["/"] = lambda handler: handlers.append(handler) or "hi"
    client = fetcher(resolver=Resolver({f"h{n}.test": ["127.0.0.1"] for n in range(40)}))
    for n in range(40):
        assert client.get(f"http://h{n}.test:{server.port}/").body == b"hi"
    assert len(client.client.scheduler._hosts) <= 8

    deadline = time.monotonic() + 10
    while sum(not handler.rfile.closed for handler in handlers) > 4:
        assert time.monotonic() < deadline
        client.run(asyncio.sleep(0.01))


def test_requests_in_flight_stay_within_the_limit_on_open_files(fetcher, server, monkeypatch):
    monkeypatch.setattr(open_files, "_open_file_limit", lambda: 3)
    server.pages.update({f"http://{name}.test/": Reply(wait=0.2) for name in "abc"})
    fetcher(proxy=server.url, delay=0).get_all(list(server.pages), obey_robots=False)
    assert min(gaps(server.log)) > 0.2 - JITTER
