"""The HTTP server of the workbench. docs/workbench.md describes its API."""

from __future__ import annotations

import asyncio
import io
import sys
import zipfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from squeal.apps import homepage, moved, similar
from squeal.errors import Error, OperationalError, ProgrammingError, did_you_mean
from squeal.formats.palette import PALETTE
from squeal.formats.rows import FORMATS, write_rows
from squeal.settings import Settings, parse_settings
from squeal.tasks.route import Route
from squeal.tasks.runner import Runner
from squeal.tasks.task import MAX_ROWS, Task
from squeal.ui import access
from squeal.ui.arranging import Arranged, Arrangement, arrange
from squeal.ui.replies import entry_json, error_json, table_json, task_json
from squeal.ui.routes import OPERATIONS
from squeal.ui.schedule import run_due_watches
from squeal.ui.task_list import TaskList
from squeal.ui.views import VIEWS
from squeal.version import __version__

EXTENSION = Path(__file__).with_name("extension")

_STATIC = Path(__file__).with_name("static")
_MAX_REQUEST = 200_000_000  # bytes; a bookmarks file with its icons is the largest
_TASK_SETTINGS = ("render", "max_age", "load_more", "more_button")  # which a request may give, for its own task
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@asynccontextmanager
async def serving(settings: Settings, port: int, token: str, deadline: float) -> AsyncIterator[str]:
    """Run the workbench, and yield its URL. Port 0 is any free one."""
    runner = Runner(replace(settings, confined=True), deadline, "serve", winds_down=True)
    tasks = TaskList(runner)
    server = web.AppRunner(_Workbench(tasks, settings, token).application(), access_log=None, shutdown_timeout=1)
    schedule = asyncio.create_task(run_due_watches(tasks)) if settings.uses_network else None
    try:
        await server.setup()
        try:
            await web.TCPSite(server, "127.0.0.1", port).start()
        except OSError:
            raise OperationalError(f"cannot listen on port {port}: it is taken or reserved; try --port") from None
        yield f"http://127.0.0.1:{server.addresses[0][1]}"
    finally:
        if schedule:
            schedule.cancel()
        await server.cleanup()
        await runner.close()


class _Workbench:
    def __init__(self, tasks: TaskList, settings: Settings, token: str) -> None:
        self._tasks, self._runner, self._settings, self._token = tasks, tasks.runner, settings, token

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=_MAX_REQUEST)
        files = {f"/{path.relative_to(_STATIC).as_posix()}": path for path in _STATIC.rglob("*.*")}
        files["/palette.css"] = PALETTE
        application.add_routes(web.get(route, _file(path)) for route, path in files.items())
        application.add_routes(
            [
                web.get("/", _file(files["/index.html"])),
                web.get("/api/about", self._about),
                web.get("/api/extension.zip", _extension),
                web.get("/api/tasks", self._list),
                web.get("/api/tasks/{id}", self._poll),
                web.get("/api/tasks/{id}/table", self._table),
                web.delete("/api/tasks/{id}", self._cancel),
                web.get("/api/tasks/{id}/download", self._download),
                web.post("/api/views/{operation}", partial(self._start, VIEWS)),
                web.post("/api/{operation}", partial(self._start, OPERATIONS)),
            ]
        )
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: _Handler) -> web.StreamResponse:
        response: web.StreamResponse
        try:
            if why := access.why_foreign(request.headers):
                response = _refusal(403, Error(why))
            elif request.path.startswith("/api/") and not access.has_token(request.headers, self._token):
                response = _refusal(401, Error("the token is missing or wrong; `squeal serve` prints it"))
            else:
                response = await handler(request)
        except Error as error:
            response = _refusal(400, error)
        except web.HTTPError as error:
            response = _refusal(error.status, Error(error.text or error.reason))
        response.headers.update(access.HEADERS)
        return response

    async def _about(self, request: web.Request) -> web.Response:
        return web.json_response(
            {
                "version": __version__,
                "store": str(self._settings.store_path),
                "offline": not self._settings.uses_network,
                "helpers": self._settings.helpers,
                "extension": str(EXTENSION),
                "operations": list(OPERATIONS),
                "methods": {"similar": similar.METHODS, "homepage": homepage.METHODS, "moved": moved.METHODS},
            }
        )

    async def _start(self, offered: Mapping[str, Route], request: web.Request) -> web.Response:
        name = request.match_info["operation"]
        if name not in offered:
            raise web.HTTPNotFound(text=f"no such operation: {name}{did_you_mean(name, offered)}")
        window = _window(request)
        settings = parse_settings({name: request.query.get(name) for name in _TASK_SETTINGS})
        task = self._tasks.start(name, offered[name], await _arguments(request), settings)
        reply = await self._reply(task, *window)
        if request.query.get("keep") == "0":
            self._runner.forget(task)
        return reply

    async def _list(self, request: web.Request) -> web.Response:
        return web.json_response({"tasks": [entry_json(entry, task) for task, entry in self._tasks.listed()]})

    async def _poll(self, request: web.Request) -> web.Response:
        return await self._reply(self._task(request), *_window(request))

    async def _cancel(self, request: web.Request) -> web.Response:
        await self._runner.stop(task := self._task(request))
        return await self._reply(task, *_window(request))

    async def _table(self, request: web.Request) -> web.Response:
        _, offset, limit, clip = _window(request)
        return web.json_response(table_json(await self._arranged(request, offset, limit), clip))

    async def _download(self, request: web.Request) -> web.Response:
        if (format := request.query.get("format", "csv")) not in FORMATS:
            raise ProgrammingError(f"the format is one of {', '.join(FORMATS)}")
        out, table = io.StringIO(), await self._arranged(request, 0, MAX_ROWS)
        await asyncio.to_thread(write_rows, table.columns, table.rows, format, out)
        name = f"{table.name}.{ {'markdown': 'md', 'table': 'txt'}.get(format, format) }"
        return web.Response(text=out.getvalue(), headers={"Content-Disposition": f'attachment; filename="{name}"'})

    async def _arranged(self, request: web.Request, offset: int, limit: int) -> Arranged:
        task, number = self._task(request), _number(request, "table", 0)
        if not task.is_over or number >= len(task.tables):
            raise web.HTTPNotFound(text="the task has no such table, or not yet")
        chosen = Arrangement(*(request.query.get(name, "") for name in Arrangement._fields))
        return await asyncio.to_thread(arrange, task.tables[number], task.queries.get(number), chosen, offset, limit)

    async def _reply(self, task: Task, wait: int, offset: int, limit: int, clip: int) -> web.Response:
        await self._runner.wait(task, wait / 1000)
        reply = task_json(task, offset, limit, clip)
        return web.json_response(reply, status=202 if reply["state"] in ("waiting", "running") else 200)

    def _task(self, request: web.Request) -> Task:
        if task := self._runner.find(request.match_info["id"]):
            return task
        raise web.HTTPNotFound(text="that answer is no longer kept; run it again")


def _window(request: web.Request) -> list[int]:
    defaults = {"wait_ms": sys.maxsize, "offset": 0, "limit": MAX_ROWS, "clip": sys.maxsize}
    return [_number(request, name, default) for name, default in defaults.items()]


def _number(request: web.Request, name: str, default: int) -> int:
    text = request.query.get(name)
    if text is not None and not (text.isdecimal() and len(text) < 19):
        raise ProgrammingError(f"{name} must be a whole number")
    return default if text is None else int(text)


async def _arguments(request: web.Request) -> dict[str, Any]:
    try:
        arguments = await request.json() if await request.read() else {}
    except (ValueError, LookupError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise ProgrammingError("the request's body must be a JSON object")
    return arguments


def _refusal(status: int, error: Error) -> web.Response:
    return web.json_response({"error": error_json(error)}, status=status)


def _file(path: Path) -> _Handler:
    async def send(request: web.Request) -> web.Response:
        # By our own table, because Windows may have registered .js as plain text.
        content_type = _TYPES.get(path.suffix, "text/plain")
        return web.Response(body=path.read_bytes(), content_type=content_type, charset="utf-8")

    return send


async def _extension(request: web.Request) -> web.Response:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for path in sorted(EXTENSION.iterdir()):
            archive.write(path, path.name)
    headers = {"Content-Disposition": 'attachment; filename="squeal-extension.zip"'}
    return web.Response(body=packed.getvalue(), content_type="application/zip", headers=headers)
