from __future__ import annotations

import argparse
import sys

from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import given_settings, port, seconds
from squeal.cli.waiting import until_stopped
from squeal.settings import load_settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=port, default=8998, metavar="N", help="0 for any free one (default: 8998)")
    parser.add_argument(
        "--deadline", type=seconds, default=600, metavar="TIME", help="stop a query after this long (default: 10m)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--new-token", action="store_true", help="lock out every browser that has the old token")


def run(arguments: argparse.Namespace) -> int:
    import asyncio
    import webbrowser

    from squeal.ui.access import load_token
    from squeal.ui.server import serving

    async def serve() -> None:
        async with serving(settings, arguments.port, token, arguments.deadline) as url:
            print(address := f"{url}/?token={token}", flush=True)
            say(f"The workbench for {settings.store_path} is at that address. Ctrl-C stops it.")
            if not arguments.no_browser and sys.stdout.isatty():
                await asyncio.to_thread(webbrowser.open, address)
            await until_stopped()

    settings, token = load_settings(**given_settings(arguments)), load_token(arguments.new_token)
    asyncio.run(serve())
    return status.COMPLETE
