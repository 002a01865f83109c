from __future__ import annotations

import argparse
from importlib import import_module

from squeal.cli.options import add_settings

# Each is a module here, with `configure(parser)` and `run(arguments)`.
STUDIES = {
    "locality": "measure how the content, links and categories of the stored pages go together",
    "growth": "compare models of how links come about with the store's own graph",
    "crawlers": "compare topical crawlers by the targets that they find",
    "peers": "simulate peers that learn whom to ask, against one central index",
}


def configure(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(title="studies", dest="study", metavar="STUDY", required=True)
    for name, summary in STUDIES.items():
        study = studies.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        import_module(f"{__name__}.{name}").configure(study)
        add_settings(study)


def run(arguments: argparse.Namespace) -> int:
    exit_status: int = import_module(f"{__name__}.{arguments.study}").run(arguments)
    return exit_status
