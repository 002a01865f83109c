from contextlib import closing

import squeal
from squeal.net.replies import Reply
from squeal.net.transport import open_http
from squeal.settings import Settings


class Canned:
    """A transport that answers from a dictionary, and opens no socket."""

    def __init__(self, bodies):
        self.bodies, self.asked, self.is_closed = bodies, [], False

    async def send(self, request, on_connected):
        on_connected()
        self.asked.append(url := request.route.url)
        return Reply(url, "ok", 200, {"content-type": "text/html"}, self.bodies[url])

    async def close(self):
        self.is_closed = True


def test_a_replaced_transport_gets_only_the_requests_that_the_rules_allow(tmp_path):
    transport = Canned(
        {
            "http://127.0.0.1:9/robots.txt": b"User-agent: *\nDisallow: /closed",
            "http://127.0.0.1:9/": b"<a href=/open>1</a><a href=/closed>2</a><a href=//127.0.0.2:9/>3</a>",
            "http://127.0.0.1:9/open": b"<title>Open</title>",
        }
    )
    sql = """SELECT p.verdict, p.title FROM link l JOIN page p ON p.url = l.dest_url
        WHERE l.source_url = 'http://127.0.0.1:9/' ORDER BY l.position"""
    with closing(squeal.Connection(Settings(db=tmp_path / "web.db"), lambda settings: transport)) as web:
        assert web.execute(sql).fetchall() == [("ok", "Open"), ("disallowed", None), ("refused", None)]
    assert (transport.asked, transport.is_closed) == (list(transport.bodies), True)


def test_a_transport_can_wrap_the_http_one(server, tmp_path):
    class Signing:
        def __init__(self, settings):
            self.inner = open_http(settings)
            self.close = self.inner.close

        def send(self, request, on_connected):
            return self.inner.send(request._replace(headers={"X-Signed": "yes"}), on_connected)

    server.pages["http://a.test/"] = "<title>A</title>"
    with closing(squeal.Connection(Settings(db=tmp_path / "web.db", proxy=server.url, delay=0), Signing)) as web:
        assert web.execute("SELECT title FROM page WHERE url = 'a.test'").fetchall() == [("A",)]
    assert [request.headers["X-Signed"] for request in server.log] == ["yes", "yes"]
