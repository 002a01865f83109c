from __future__ import annotations

import argparse
from importlib import import_module

from squeal.cli.options import add_settings

# Name -> (module, summary). Each module has `configure(parser)` and `run(arguments)`.
ACTIONS: dict[str, tuple[str, str]] = {
    "import": ("importing", "read bookmarks from files or from installed browsers"),
    "export": ("exporting", "write a collection as HTML for any browser, or as JSON or XBEL"),
    "check": ("checking", "find dead, moved and duplicate bookmarks, and write a repaired copy"),
    "recommend": ("recommend", "find new pages for each folder"),
    "rate": ("rate", "add, delete or mark as read what was recommended"),
    "watch": ("watch", "recommend every night"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", dest="action", metavar="COMMAND", required=True)
    for name, (module, summary) in ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        import_module(f"{__name__}.{module}").configure(action)
        add_settings(action)


def run(arguments: argparse.Namespace) -> int:
    exit_status: int = import_module(f"{__name__}.{ACTIONS[arguments.action][0]}").run(arguments)
    return exit_status
