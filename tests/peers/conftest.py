import asyncio
import threading
from contextlib import AsyncExitStack

import pytest
from aiohttp import web as http

from squeal.peer.server import ListenAddress, serving
from squeal.peer.sharing import ShareOptions
from squeal.settings import load_settings
from tests.peers.harness import KEY


class Lab:
    """Real peers, and servers that only pretend to be peers, on a loop of their own in this process."""

    def __init__(self, folder):
        self.folder, self.said = folder, []
        self._loop, self._stack = asyncio.new_event_loop(), AsyncExitStack()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def peer(self, name, choice=None, where=None, idle=None, **settings):
        settings = load_settings(**{"db": self.folder / f"{name}.db", "peer_key": KEY} | settings)
        running = serving(settings, choice or ShareOptions(), name, where or ListenAddress(), idle, self.said.append)
        return self._wait(self._stack.enter_async_context(running))[0]

    def impostor(self, respond):
        """Returns its address, and a list that gains the headers and body of each request."""
        requests = []

        async def handle(request):
            requests.append((dict(request.headers), await request.read()))
            return await respond(request)

        async def start():
            runner = http.ServerRunner(http.Server(handle, handler_cancellation=True), shutdown_timeout=0.1)
            await runner.setup()
            self._stack.push_async_callback(runner.cleanup)
            await http.TCPSite(runner, "127.0.0.1", 0).start()
            return f"http://127.0.0.1:{runner.addresses[0][1]}"

        return self._wait(start()), requests

    def close(self):
        self._wait(self._stack.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    lab.close()


@pytest.fixture
def fill(server, connect, tmp_path):
    """Puts pages, given by URL, into the store of that name, as if their links had been asked for."""

    def fetch(name, pages, **settings):
        server.pages.update(pages)
        web = connect(db=tmp_path / f"{name}.db", **settings)
        for url in pages:
            web.execute("SELECT * FROM link WHERE source_url = ?", [url])
        return web

    return fetch


@pytest.fixture
def member(connect):
    """A user who lists these peers. The deadline is long, since tests share their machine."""

    def open_connection(*peers, **settings):
        return connect(**{"helpers": "local,peers", "peers": peers, "peer_key": KEY, "peer_deadline": 60} | settings)

    return open_connection
