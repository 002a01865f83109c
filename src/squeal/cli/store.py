from __future__ import annotations

import argparse
from dataclasses import asdict

from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import add_settings, connect, positive
from squeal.cli.report import Report
from squeal.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    info = actions.add_parser("info", help="its size and contents", description="Show the store's size and contents.")
    prune = actions.add_parser("prune", help="drop old versions of pages", description="Drop old versions of pages.")
    prune.add_argument(
        "--keep", type=positive, default=1, metavar="N", help="good versions to keep of each (default: 1)"
    )
    prune.add_argument("--before", metavar="DATE", help="drop only versions that had been replaced by then")
    forget = actions.add_parser("forget", help="drop a site", description="Drop a site.")
    forget.add_argument("sites", nargs="+", metavar="SITE", help="a host with its subdomains, or the URLs under a URL")
    for action in (info, prune, forget):
        add_settings(action)


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        if arguments.action == "info":
            facts = asdict(web.info()) | {"path": str(web.settings.store_path)}
            report.table(list(facts), [tuple(facts.values())])
            return status.COMPLETE
        is_prune = arguments.action == "prune"
        for removed in [web.prune(arguments.keep, arguments.before)] if is_prune else map(web.forget, arguments.sites):
            pages, versions = counted(removed.pages, "page"), counted(removed.versions, "version")
            say(f"{pages} and {versions} dropped, {removed.bytes_freed / 1e6:,.1f} MB freed")
    return status.COMPLETE
