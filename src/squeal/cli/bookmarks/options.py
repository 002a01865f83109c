"""Options that several bookmark commands have."""

from __future__ import annotations

import argparse
from pathlib import Path

from squeal.store.bookmarks import DEFAULT_OWNER


def add_owner(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--owner", default=DEFAULT_OWNER, metavar="NAME", help="whose collection (default: %(default)s)"
    )


def add_sources(parser: argparse.ArgumentParser, without: str) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="FILE", help=f"an export, or a profile's folder; without one, {without}")
    add("--browser", metavar="NAME[:PROFILE]", help="read an installed browser, such as firefox or chrome:Work, or all")
    add("--encoding", metavar="E", help="default: detected")
