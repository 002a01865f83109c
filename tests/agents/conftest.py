import json
import os
import sys
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    """The SDK's own client, which talks to a real `squeal mcp` over its standard input and output."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, progress=None, **arguments):
        """Return a future, which cancels the request if it is cancelled."""
        return self.portal.start_task_soon(lambda: self.client.call_tool(tool, arguments, progress_callback=progress))

    def call(self, tool, **arguments):
        result = self.start(tool, **arguments).result()
        reply = json.loads(result.content[0].text)
        assert reply == result.structured_content
        assert result.is_error == ("error" in reply)
        return reply

    def rows(self, sql):
        reply = self.call("query", sql=sql)
        assert "error" not in reply, reply
        return reply["tables"][-1]["rows"]

    def error(self, sql):
        return self.call("query", sql=sql)["error"]


@pytest.fixture
def start_agent(server, tmp_path):
    """Starts servers on the store and the Web of `connect`. They get the whole environment, with its guard."""
    with start_blocking_portal() as portal, ExitStack() as stack:

        def start(*flags, proxy=server.url, **options):
            command = ["-m", "squeal", "mcp", "--db", tmp_path / "web.db", "--delay", 0, "--proxy", proxy, *flags]
            process = StdioServerParameters(
                command=sys.executable, args=list(map(str, command)), env=dict(os.environ), cwd=tmp_path
            )
            return Agent(portal, stack.enter_context(portal.wrap_async_context_manager(Client(process, **options))))

        yield start
