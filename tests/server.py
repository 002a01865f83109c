"""A real HTTP server on loopback that serves what a test tells it to, and logs what it was asked.

It is also a proxy that never forwards, so a test can have any number of `.test` hosts: give it pages
under whole URLs and pass `proxy=server.url`.
"""

import contextlib
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)  # a list as a value repeats the header
    wait: float = 0


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class Answering(dict):
    """Pages that give `otherwise(url)` for every URL that they do not have."""

    def __init__(self, pages, otherwise):
        super().__init__(pages)
        self.otherwise = otherwise

    def get(self, url, default=None):
        return super().get(url) if url in self else self.otherwise(url)


@dataclass
class Request:
    target: str
    headers: dict
    time: float


class Server:
    """`pages` maps a path or URL to HTML, a Reply, a list of them (served in turn, the last for ever), or a
    function. A function gets the request handler, and returns one of those or writes to the socket itself.
    A key without a query also serves any query.
    """

    def __init__(self, pages=None, tls=None, port=0):
        self.pages = pages if pages is not None else {}
        self.log = []
        self._http = _Listener(("127.0.0.1", port), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    @property
    def requested(self):
        """The targets asked for, in order, robots.txt aside."""
        return [request.target for request in self.log if not request.target.endswith("/robots.txt")]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own would look up the machine's name


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # clients hang up on endless and oversized replies
            super().handle()

    def do_GET(self):
        owner = self.server.owner
        owner.log.append(Request(self.path, dict(self.headers), time.monotonic()))
        reply = owner.pages.get(self.path)
        if reply is None:
            reply = owner.pages.get(self.path.partition("?")[0], Reply("Not found", 404))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if callable(reply):
            reply = reply(self)
        if reply is None:
            self.close_connection = True
        else:
            self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_OPTIONS = do_GET

    def _send(self, reply):
        time.sleep(reply.wait)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response_only(reply.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body), **reply.headers}
        for name, values in headers.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
