"""The MCP server: it lists the tools, and runs each call as a task while it reports progress."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from itertools import count
from typing import Annotated, Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from squeal.agents import replies
from squeal.agents.guide import INSTRUCTIONS
from squeal.agents.tools import TOOLS, description_of, input_schema
from squeal.connection.operation import Arg, Operation
from squeal.errors import Error, ProgrammingError, one_of
from squeal.permissions import Permission
from squeal.settings import Settings
from squeal.tasks.route import check_arguments
from squeal.tasks.runner import Lane, Runner
from squeal.tasks.task import Task
from squeal.version import __version__

_PROGRESS_EVERY = 1.0  # seconds


async def serve_stdio(settings: Settings, deadline: float) -> None:
    """Serve until the client closes the input. Meanwhile the SDK sends any other output, even a child's, to stderr."""
    with redirect_stdout(sys.stderr):  # a plug-in may print as it is loaded
        runner = Runner(settings, deadline, "mcp")
    handlers = _Handlers(runner, settings)
    server = Server(
        "squeal",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )
    try:
        async with stdio_server() as (requests, responses):
            with redirect_stdout(sys.stderr):  # or what is printed would wait in a buffer until the SDK has left
                await server.run(requests, responses, server.create_initialization_options())
    finally:
        await runner.close()


class _Handlers:
    def __init__(self, runner: Runner, settings: Settings) -> None:
        self._runner = runner
        self._settings = settings

    async def list_tools(self, context: ServerRequestContext[Any], request: object) -> types.ListToolsResult:
        described = {name: (tool.description, tool.offered(self._settings.denied)) for name, tool in TOOLS.items()}
        described["more"] = description_of(self.more), _MORE
        hints = types.ToolAnnotations(
            read_only_hint={Permission.WRITES, Permission.FILES} <= self._settings.denied,
            open_world_hint=self._settings.uses_network,
        )
        tools = [
            types.Tool(name=name, description=description, input_schema=input_schema(parameters), annotations=hints)
            for name, (description, parameters) in described.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = request.arguments or {}
        try:
            if one_of("tool", request.name, [*TOOLS, "more"]) == "more":
                check_arguments(_MORE, arguments)
                reply = self.more(**arguments)
            else:
                task = TOOLS[request.name].task(arguments)
                await self._run(task, context)
                reply = replies.first_reply(task)
        except Error as error:
            reply = replies.error_reply(error)
        text = types.TextContent(type="text", text=replies.as_text(reply))
        return types.CallToolResult(content=[text], structured_content=reply, is_error="error" in reply)

    def more(self, cursor: Annotated[str, Arg("a reply's next_cursor, or the cursor of a cell")]) -> dict[str, Any]:
        """Get the next rows of an earlier answer, or the rest of a long text that was cut. Nothing is run again."""
        place = replies.Cursor.parse(cursor)
        if not (task := self._runner.find(place.task)):
            raise ProgrammingError("that answer is no longer kept; make the call again, which reuses its pages")
        return replies.later_reply(task, place)

    async def _run(self, task: Task, context: ServerRequestContext[Any]) -> None:
        """Wait for a task. If the client cancels the request, stop the task before leaving."""
        self._runner.start(task, Lane.SESSION)
        try:
            for tick in count(1):
                await self._runner.wait(task, _PROGRESS_EVERY)
                if task.is_over:
                    break
                await context.session.report_progress(tick, message=_progress(task))
        finally:
            with anyio.CancelScope(shield=True):
                await self._runner.stop(task)


_MORE = Operation(_Handlers.more).parameters


def _progress(task: Task) -> str:
    if task.state == "waiting":
        return "waiting for an earlier call"
    tally = task.tally_so_far
    pages = f"{tally.fetched:,} pages fetched, {tally.waiting:,} waiting"
    return f"{task.last_status}; {pages}" if task.last_status else pages
