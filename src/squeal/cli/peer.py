from __future__ import annotations

import argparse
import secrets
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from squeal import urls
from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import add_settings, connect, given_settings, port, positive, seconds
from squeal.cli.report import Report
from squeal.cli.waiting import until_stopped
from squeal.errors import ProgrammingError
from squeal.net.addresses import is_loopback
from squeal.settings import PEER_PORT, load_settings
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.peer.sharing import Choice

_ACTIONS = {
    "key": "print a new key for a group",
    "list": "show the known peers, and whether they answer",
    "approve": "let peers have the key and your queries",
    "remove": "send peers nothing more",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to share", "Nothing, unless it is chosen here.").add_argument
    add("--share", action="append", default=[], metavar="SITE", help="a host with its subdomains, or all under a URL")
    add("--share-topic", action="append", default=[], metavar="WORDS", help="the pages of that topical crawl")
    add("--share-crawls", action="store_true", help="all that was crawled or imported from public hosts")
    add("--share-bookmarks", action="store_true", help="the stored pages of bookmarks that are not private")
    add("--share-idle", action="store_true", help="what the idle crawl finds, which shows your interests")
    add("--withhold", action="append", default=[], metavar="SITE", help="never this, whatever else is chosen")
    add("--preview", action="store_true", help="list the pages that would be shared, and stop")
    add = parser.add_argument_group("serving").add_argument
    add("--name", default="", help="shown to colleagues beside your results (default: your address)")
    add("--listen", default="127.0.0.1", metavar="ADDRESS", help="an address of this machine (default: 127.0.0.1)")
    add("--port", type=port, default=PEER_PORT, metavar="N", help=f"0 for any free one (default: {PEER_PORT})")
    add("--certificate", type=Path, metavar="FILE", help="serve HTTPS with this PEM certificate")
    add("--private-key", type=Path, metavar="FILE", help="the certificate's key, unless it is in the same file")
    add("--crawl", action="store_true", help="when idle, crawl for your bookmark folders and past searches")
    add("--idle", type=seconds, metavar="TIME", help="quiet before each such crawl (default: 60s)")
    add("--max-pages", type=positive, metavar="N", help="for each such crawl (default: 100)")
    actions = parser.add_subparsers(title="instead of serving", dest="action", metavar="ACTION")
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name in ("approve", "remove"):
            action.add_argument(
                "addresses", nargs="+", metavar="ADDRESS", help="HOST[:PORT], or http://HOST:PORT without TLS"
            )
        add_settings(action)


def run(arguments: argparse.Namespace) -> int:
    if arguments.action is None:
        return _preview(arguments) if arguments.preview else _serve(arguments)
    if arguments.action == "key":
        print(secrets.token_hex(20))
        return status.COMPLETE
    with connect(arguments) as web, Report(arguments) as report:
        if arguments.action == "list":
            from squeal.apps.peers import Peer

            report.table(list(Peer._fields), web.peers(listener=report))
        else:
            decide = web.approve_peers if arguments.action == "approve" else web.remove_peers
            say(f"{arguments.action}d: {', '.join(decide(arguments.addresses))}")
    return status.COMPLETE


def _choice(arguments: argparse.Namespace) -> Choice:
    from squeal.peer.sharing import Choice

    return Choice(
        sites=tuple(map(urls.web_url, arguments.share)),
        topics=tuple(" ".join(topic.split()) for topic in arguments.share_topic),
        crawls=arguments.share_crawls,
        bookmarks=arguments.share_bookmarks,
        idle_crawls=arguments.share_idle,
        withheld=tuple(map(urls.web_url, arguments.withhold)),
    )


def _preview(arguments: argparse.Namespace) -> int:
    from squeal.peer.sharing import doubts, shared_pages
    from squeal.store.database import Store

    settings, choice = load_settings(**given_settings(arguments)), _choice(arguments)
    with closing(Store(settings.store_path)) as store, Report(arguments) as report:
        pages = shared_pages(store, settings, choice)
        report.table(["url"], [(page.url,) for page in pages])
        for doubt in doubts(store, choice, pages):
            report.notice(doubt)
        return report.summarize()


def _serve(arguments: argparse.Namespace) -> int:
    import asyncio

    from squeal.peer.idle import IdleCrawl
    from squeal.peer.server import Listening, serving

    async def serve() -> None:
        async with serving(settings, _choice(arguments), arguments.name, where, idle, say) as (address, pages):
            print(address, flush=True)
            say(f"Sharing {counted(pages, 'page')} of {settings.store_path} at that address. Ctrl-C stops it.")
            if not pages:
                say("note: it only passes queries on; choose pages with --share, and check them with --preview")
            if not where.certificate and not is_loopback(where.host):
                say("note: without --certificate, the key and all queries cross the network unencrypted")
            await until_stopped()

    settings = load_settings(**given_settings(arguments))
    where = Listening(arguments.listen, arguments.port, arguments.certificate, arguments.private_key)
    plan = {name: value for name, value in (("after", arguments.idle), ("max_pages", arguments.max_pages)) if value}
    if plan and not arguments.crawl:
        raise ProgrammingError("--idle and --max-pages are for the idle crawl: add --crawl")
    idle = IdleCrawl(**plan) if arguments.crawl else None
    asyncio.run(serve())
    return status.COMPLETE
