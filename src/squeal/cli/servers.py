"""The commands that serve until they are stopped: the workbench, the agents' server, and a peer with its group."""

from __future__ import annotations

import argparse
import asyncio
import secrets
import signal
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from squeal.cli.command import Run, command
from squeal.cli.terminal import say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import ProgrammingError, missing_extra
from squeal.net.addresses import is_loopback
from squeal.permissions import Permission
from squeal.settings import PEER_PORT, Settings, load_settings, positive_duration, restricted
from squeal.urls import web_url
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.peer.sharing import ShareOptions


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("expected a port from 0 to 65535")
    return int(text)


def _seconds(text: str) -> float:
    try:
        return positive_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


_sharing = partial(Arg, group="what to share (nothing, unless it is chosen here)")
_granting = partial(Arg, group="what the agent may do (and --allow-private lets it reach private addresses)")
_serving = partial(Arg, group="serving")


@command()
def serve(
    run: Run,
    port: Annotated[int, Arg("0 for any free one", parse=_port)] = 8998,
    deadline: Annotated[float, Arg("stop a query after this long (default: 10m)", "TIME", parse=_seconds)] = 600,
    browser: Annotated[bool, Arg("only print the address")] = True,
    new_token: Annotated[bool, Arg("lock out every browser that has the old token")] = False,
) -> None:
    """Open the workbench in your browser."""
    import webbrowser

    from squeal.ui.access import load_token
    from squeal.ui.server import serving

    async def listen() -> None:
        async with serving(settings, port, token, deadline) as url:
            print(address := f"{url}/?token={token}", flush=True)
            say(f"The workbench for {settings.store_path} is at that address. Ctrl-C stops it.")
            if browser and sys.stdout.isatty():
                await asyncio.to_thread(webbrowser.open, address)
            await _until_stopped()

    settings, token = load_settings(**run.settings), load_token(new_token)
    asyncio.run(listen())


@command()
def mcp(
    run: Run,
    allow_writes: Annotated[bool, _granting("change your tables and views")] = False,
    allow_files: Annotated[bool, _granting("read and write your files")] = False,
    allow_logins: Annotated[bool, _granting("use your logins, cookies and headers, and read what they got")] = False,
    deadline: Annotated[float, Arg("stop a call after this long (default: 50s)", "TIME", parse=_seconds)] = 50,
) -> None:
    """Let an AI agent query the Web: an MCP server on standard input and output."""
    if not find_spec("mcp"):
        raise missing_extra("the MCP server", "mcp")
    from squeal.agents.server import serve_stdio

    flags = {Permission.WRITES: allow_writes, Permission.FILES: allow_files, Permission.LOGINS: allow_logins}
    settings = restricted(load_settings(**run.settings), [permission for permission in flags if flags[permission]])
    granted = [permission.flag for permission in Permission if permission not in settings.denied]
    say(f"Serving {settings.store_path} to an MCP client, with {', '.join(granted) or 'nothing'} granted.")
    asyncio.run(serve_stdio(settings, deadline))


@command()
def peer(
    run: Run,
    share: Annotated[Sequence[str], _sharing("a host with its subdomains, or all under a URL", "SITE")] = (),
    share_topic: Annotated[Sequence[str], _sharing("the pages of that topical crawl", "WORDS")] = (),
    share_crawls: Annotated[bool, _sharing("all that was crawled or imported from public hosts")] = False,
    share_bookmarks: Annotated[bool, _sharing("the stored pages of bookmarks that are not private")] = False,
    share_idle: Annotated[bool, _sharing("what the idle crawl finds, which shows your interests")] = False,
    withhold: Annotated[Sequence[str], _sharing("never this, whatever else is chosen", "SITE")] = (),
    preview: Annotated[bool, _sharing("list the pages that would be shared, and stop")] = False,
    name: Annotated[str, _serving("shown to colleagues beside your results (default: your address)")] = "",
    listen: Annotated[str, _serving("an address of this machine", "ADDRESS")] = "127.0.0.1",
    port: Annotated[int, _serving("0 for any free one", parse=_port)] = PEER_PORT,
    certificate: Annotated[Path | None, _serving("serve HTTPS with this PEM certificate")] = None,
    private_key: Annotated[Path | None, _serving("the certificate's key, unless it is in the same file")] = None,
    crawl: Annotated[bool, _serving("when idle, crawl for your bookmark folders and past searches")] = False,
    idle: Annotated[
        float | None, _serving("quiet before each such crawl (default: 60s)", "TIME", parse=_seconds)
    ] = None,
    max_pages: Annotated[int | None, _serving("for each such crawl (default: 100)", least=1)] = None,
) -> int | None:
    """Share chosen pages with colleagues' Squeals."""
    from squeal.peer.sharing import ShareOptions

    settings = load_settings(**run.settings)
    sharing = ShareOptions(
        sites=tuple(map(web_url, share)),
        topics=tuple(" ".join(topic.split()) for topic in share_topic),
        crawls=share_crawls,
        bookmarks=share_bookmarks,
        idle_crawls=share_idle,
        withheld=tuple(map(web_url, withhold)),
    )
    if preview:
        return _preview(run, settings, sharing)
    from squeal.peer.idle import IdleCrawl
    from squeal.peer.server import ListenAddress, serving

    async def answer_peers() -> None:
        where = ListenAddress(listen, port, certificate, private_key)
        async with serving(settings, sharing, name, where, IdleCrawl(**plan) if crawl else None, say) as served:
            address, pages = served
            print(address, flush=True)
            say(f"Sharing {counted(pages, 'page')} of {settings.store_path} at that address. Ctrl-C stops it.")
            if not pages:
                say("note: it only passes queries on; choose pages with --share, and check them with --preview")
            if not certificate and not is_loopback(listen):
                say("note: without --certificate, the key and all queries cross the network unencrypted")
            await _until_stopped()

    plan: dict[str, Any] = {key: value for key, value in (("after", idle), ("max_pages", max_pages)) if value}
    if plan and not crawl:
        raise ProgrammingError("--idle and --max-pages are for the idle crawl: add --crawl")
    return asyncio.run(answer_peers())


@command()
def peer_key(run: Run) -> None:
    """Print a new key for a group."""
    print(secrets.token_hex(20))


@command(Connection.peers)
def list_peers(run: Run) -> None:
    run.show(run.web.peers)


@command(Connection.approve_peers)
def approve(run: Run) -> None:
    say(f"approved: {', '.join(run.call(run.web.approve_peers))}")


@command(Connection.remove_peers)
def remove(run: Run) -> None:
    say(f"removed: {', '.join(run.call(run.web.remove_peers))}")


def _preview(run: Run, settings: Settings, sharing: ShareOptions) -> int:
    from squeal.peer.sharing import ShareOptions, ineffective_options, shared_pages
    from squeal.store.database import Store

    with closing(Store(settings.store_path)) as store:
        pages = shared_pages(store, settings, sharing)
        run.report.records(pages, ["url"])
        run.report.notice(*ineffective_options(store, sharing, pages))
    if sharing == ShareOptions():
        run.report.notice("nothing is shared until you choose it, as with --share SITE")
    return run.report.summarize()


async def _until_stopped() -> None:
    """Return at Ctrl-C or SIGTERM, which for a server is no failure."""
    stopped = asyncio.Event()
    with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    await stopped.wait()
