import json
import os
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest


class Workbench:
    def __init__(self, process):
        self.process = process
        self.address = address = process.stdout.readline().strip()
        self.url, _, self.token = address.partition("/?token=")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def request(self, method, path, body=None, **headers):
        """(status, headers, bytes)"""
        connection = HTTPConnection(urlsplit(self.url).netloc)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        data = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request(method, path, data, {name: value for name, value in headers.items() if value})
        with connection.getresponse() as response:
            return response.status, response.headers, response.read()

    def json(self, method, path, body=None):
        return json.loads(self.request(method, f"/api/{path}", body)[2])

    def call(self, operation, **arguments):
        return self.json("POST", operation, arguments)

    def tables(self, operation, **arguments):
        task = self.call(operation, **arguments)
        assert task["error"] is None
        return {table["name"]: table["rows"] for table in task["tables"]}


@pytest.fixture
def serve(server, tmp_path):
    """Starts `squeal serve` on the test's store and Web."""
    with ExitStack() as stack:

        def start(*options):
            settings = ("--db", tmp_path / "web.db", "--proxy", server.url, "--delay", "0")
            command = [sys.executable, "-m", "squeal", "serve", "--port", "0", *settings, *options]
            environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path / "config")}
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path, env=environment)
            stack.enter_context(process)
            stack.callback(process.terminate)
            return Workbench(process)

        yield start


@pytest.fixture
def bench(serve):
    return serve()


@pytest.fixture
def launch(server, tmp_path):
    """Starts Debian's Chromium with the extension. All its traffic but that to 127.0.0.1 ends at `server`."""
    from playwright.sync_api import expect, sync_playwright

    from squeal.ui.server import EXTENSION

    expect.set_options(timeout=30_000)
    errors = []
    with sync_playwright() as playwright, ExitStack() as stack:

        def start(profile):
            context = playwright.chromium.launch_persistent_context(
                tmp_path / profile,
                executable_path="/usr/bin/chromium",
                ignore_default_args=["--disable-extensions"],
                args=[
                    f"--load-extension={EXTENSION}",
                    f"--proxy-server={server.url}",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                ],
            )
            context.on("weberror", lambda error: errors.append(error.error))
            stack.callback(context.close)
            return context

        yield start
    assert not errors


@pytest.fixture
def browser(launch):
    return launch("profile")


@pytest.fixture
def page(browser, bench):
    """A tab with the workbench. `page.open(screen, **given)` goes to an address of it."""
    page = browser.new_page()
    page.goto(bench.address)
    page.open = lambda screen, **given: page.goto(f"{bench.url}/#/{screen}?{urlencode(given)}".rstrip("?"))
    return page
