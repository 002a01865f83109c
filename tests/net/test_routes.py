"""Private addresses, names and proxies. Addresses beyond loopback are only ever classified."""

import asyncio
import base64
import socket

import pytest

from squeal.net.addresses import is_loopback, is_private
from squeal.net.names import Names, system_look_up
from squeal.net.proxies import Proxies
from squeal.net.routes import Route, Router
from squeal.settings import Settings
from tests.net.harness import Resolver, closed_port
from tests.server import Reply

LOOPBACK = [
    "127.0.0.1",
    "127.9.9.9",
    "[::1]",
    "::1",
    "[::ffff:7f00:1]",
    "localhost",
    "localhost.",
    "a.localhost",
]
PRIVATE = """
    10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
    [::] [fe80::1] fe80::1%eth0 [fd00::1] [fec0::1] [ff02::1] [ff0e::1]
    [::ffff:a00:1] [::ffff:6440:1] [::ffff:0:a00:1] [::a00:1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:a00:1::]
"""
PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 [2606:4700::1] [::ffff:808:808] [64:ff9b::808:808] notlocalhost a.test"


def never(host):
    return False


def test_classes_of_address():
    assert [host for host in LOOPBACK if not (is_private(host) and is_loopback(host))] == []
    assert [host for host in PRIVATE.split() if not is_private(host) or is_loopback(host)] == []
    assert [host for host in [*PUBLIC.split(), "localhost.test"] if is_private(host)] == []


def route(url, addresses, may_be_private):
    router = Router(Settings(), Names(Resolver({"a.test": addresses}), lambda: None, 30))
    return asyncio.run(router.route(url, may_be_private))


def test_permission_is_asked_only_for_private_addresses():
    asked = []
    assert isinstance(route("http://a.test/", ["8.8.8.8"], asked.append), Route)
    assert asked == []
    assert route("http://A.test:81/", ["8.8.8.8", "10.0.0.1"], asked.append).verdict == "refused"
    assert route("http://[::1]:81/", [], asked.append).verdict == "refused"
    assert asked == ["a.test", "[::1]"]


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "localhost", "a.localhost", "inside.test"])
def test_loopback_needs_permission(fetcher, server, host):
    server.pages["/"] = "hi"
    url, resolver = f"http://{host}:{server.port}/", Resolver({"inside.test": ["127.0.0.1"]})
    client = fetcher(resolver=resolver)
    reply = client.get(url, may_be_private=never)
    assert (reply.verdict, reply.requested, server.log) == ("refused", False, [])
    assert client.get(url).body == b"hi"
    assert client.get(url, may_be_private=never).verdict == "refused"  # though a connection is open
    assert fetcher(resolver=resolver, allow_private=True).get(url, may_be_private=never).body == b"hi"


def test_a_name_is_looked_up_once_for_the_check_and_the_connection(fetcher, server):
    resolver = Resolver({"a.test": ["127.0.0.1"]})
    fetcher(resolver=resolver).get_all(f"http://a.test:{server.port}/{n}" for n in range(5))
    assert (resolver.asked, len(server.requested)) == (["a.test"], 5)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "ftp://a.test/",
        "file:///etc/hosts",
        "mailto:a@b.test",
        "http://",
        "http://a b/",
        "http://a/\ud800",
    ],
)
def test_not_http(fetcher, url):
    reply = fetcher().get(url)
    assert (reply.url, reply.verdict, reply.requested) == (url, "refused", False)


@pytest.mark.parametrize("host", ["a" * 70 + ".test", "a..test", "a_b.test.", "a$b!.test", "%E2%9C%93:x@a.test"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_odd_hosts_never_raise(fetcher, host, scheme):
    async def everything_is_loopback(name):
        return ["127.0.0.1"]

    client = fetcher(resolver=everything_is_loopback)
    assert client.get(f"{scheme}://{host}:{closed_port()}/", obey_robots=False).verdict == "error"


def test_the_systems_resolver():
    assert asyncio.run(system_look_up("127.0.0.1")) == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("known_host", "verdict", "asked"),
    [
        (None, "error", []),
        ("localhost", "error", []),
        ("127.0.0.1", "error", []),
        ("dead.test", "error", []),
        ("also-dead.test", "error", ["also-dead.test"]),
        ("live.test", "gone", ["live.test"]),
    ],
)
def test_a_name_is_gone_only_if_a_known_one_resolves(fetcher, server, known_host, verdict, asked):
    resolver = Resolver({"live.test": ["127.0.0.1"]})
    client = fetcher(resolver=resolver, known_host=known_host)
    client.get(f"http://localhost:{server.port}/")
    reply = client.get("http://dead.test/")
    assert (reply.verdict, reply.status, resolver.asked) == (verdict, None, ["dead.test", *asked])


def test_a_look_up_in_flight_counts(fetcher, server):
    client = fetcher(resolver=Resolver({"live.test": ["127.0.0.1"]}, waits={"live.test": 0.1}))
    dead, _ = client.get_all(["http://dead.test/", f"http://live.test:{server.port}/"])
    assert (dead.verdict, dead.error) == ("gone", "no such host")


def test_no_name_is_gone_when_all_fail(fetcher):
    client = fetcher(resolver=Resolver(waits={"b.test": 0.05}))
    assert {reply.verdict for reply in client.get_all(f"http://{name}.test/" for name in "abc")} == {"error"}


def test_an_old_success_does_not_count_once_the_network_is_down(fetcher, server):
    resolver = Resolver({"live.test": ["127.0.0.1"]})
    client = fetcher(resolver=resolver)
    client.get(f"http://live.test:{server.port}/")
    resolver.names.clear()
    assert client.get("http://other.test/").verdict == "error"


def test_a_failure_during_an_outage_is_not_believed_after_it(fetcher, server):
    resolver = Resolver()
    client = fetcher(resolver=resolver, known_host="live.test")
    assert client.get("http://a.test/", obey_robots=False).verdict == "error"
    resolver.names["live.test"] = ["127.0.0.1"]
    assert client.get("http://a.test/other", obey_robots=False).verdict == "error"


def test_dead_names_share_a_check_of_the_resolver(fetcher):
    resolver = Resolver({"live.test": ["127.0.0.1"]})
    replies = fetcher(resolver=resolver, known_host="live.test").get_all(f"http://{n}.test/" for n in "abcdefgh")
    assert ({reply.verdict for reply in replies}, resolver.asked.count("live.test")) == ({"gone"}, 1)


def test_the_addresses_of_a_vpn_get_one_reason_with_the_remedy(fetcher):
    client = fetcher(resolver=Resolver({"a.test": ["198.18.0.7"], "b.test": ["198.19.1.2"]}))
    one, other = client.get_all(["http://a.test/", "http://b.test/"], may_be_private=never)
    assert (one.verdict, one.error) == ("refused", other.error)
    assert "VPN" in one.error
    assert "allow-private" in one.error


def test_the_systems_proxy_is_used_where_no_variable_names_one(monkeypatch):
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"http": "http://system.test:8"})
    monkeypatch.setattr("urllib.request.proxy_bypass", lambda host: host == "own.test")
    assert Proxies(None).for_url("http://a.test/").name == "system.test:8"
    assert Proxies(None).for_url("http://own.test/") is None


def test_resolver_trouble_is_an_error_until_the_next_command(fetcher, server):
    failure = socket.gaierror(socket.EAI_AGAIN, "Temporary failure")
    resolver = Resolver({"a.test": failure, "live.test": ["127.0.0.1"]}, waits={"slow.test": 60})
    client = fetcher(resolver=resolver, known_host="live.test", timeout=0.5)
    assert client.get("http://slow.test/").error == "no answer to the name look-up within 0.5 s"
    url = f"http://a.test:{server.port}/"
    assert client.get(url).error == "name look-up failed: Temporary failure"
    resolver.names["a.test"] = ["127.0.0.1"]
    assert client.get(url).verdict == "error"
    client.client.begin()
    assert client.get(url).status == 404


def test_a_proxy_resolves_names_and_may_be_private(fetcher, server):
    server.pages["http://a.test/"] = "hi"
    resolver = Resolver()
    client = fetcher(proxy=f"http://ann:p%40ss@localhost:{server.port}", resolver=resolver, delay=0)
    assert client.get("http://a.test/", may_be_private=never).body == b"hi"
    for url in (server.url, "http://a.localhost/"):
        assert client.get(url, may_be_private=never).verdict == "refused"
    assert (resolver.asked, server.requested) == ([], ["http://a.test/"])
    credentials = {request.headers["Proxy-Authorization"] for request in server.log}
    assert credentials == {"Basic " + base64.b64encode(b"ann:p@ss").decode()}


def test_proxy_failures_name_it_without_its_password(fetcher, server):
    server.pages["http://a.test/robots.txt"] = Reply(status=407)
    live = f"127.0.0.1:{server.port}"
    for scheme, address, url, reason in [
        ("http", f"127.0.0.1:{closed_port()}", "http://a.test/", "connection refused"),
        ("http", "nowhere.test:3128", "http://a.test/", "no such host"),
        ("socks5", live, "http://a.test/", "not an http:// or https:// address"),
        ("http", live, "http://a.test/", "HTTP 407"),
        ("http", live, "https://a.test/", "the tunnel was refused with HTTP 501"),
    ]:
        reply = fetcher(proxy=f"{scheme}://ann:hunter2@{address}").get(url)
        assert reply.verdict == "error"
        assert reason in reply.error
        assert f"proxy {address}" in reply.error
        assert "hunter2" not in reply.error


def test_proxy_variables(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "secure.test:1")
    monkeypatch.setenv("all_proxy", "http://any.test:2")
    monkeypatch.setenv("no_proxy", "Own.test, .dot.test,port.test:81,2001:db8::1")
    proxies = Proxies(None)
    assert proxies.for_url("https://a.test/").url == "http://secure.test:1/"
    for host in ("a.test", "known.test", "port.test"):
        assert proxies.for_url(f"http://{host}/").name == "any.test:2"
    for host in ("own.test", "www.own.test:81", "dot.test", "port.test:81", "[2001:db8::1]", "127.0.0.1:81"):
        assert proxies.for_url(f"http://{host}/") is None
        assert Proxies("http://mine.test:3").for_url(f"http://{host}/").name == "mine.test:3"
    monkeypatch.setenv("no_proxy", "*")
    assert Proxies(None).for_url("http://a.test/") is None
