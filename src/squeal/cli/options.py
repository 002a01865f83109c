"""The options that every command shares."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, NoReturn

from squeal.errors import ProgrammingError, did_you_mean
from squeal.formats.rows import FORMATS
from squeal.settings import Settings, boolean

# In the arguments that an error quotes: what follows `Name:` or `Bearer`, or curl's flags for secrets.
_SECRET = re.compile(r"([\w-]:(?!//)|\bbearer\b|(?<!\S)(?:-[bu]|--cookie)\b).+", re.IGNORECASE | re.DOTALL)


class _Formatter(argparse.HelpFormatter):
    def add_usage(self, usage: str | None, actions: Iterable[argparse.Action], *others: Any, **options: Any) -> None:
        """Leave out the settings, whose twenty lines would bury the command's own arguments."""
        settings = {setting.name for setting in fields(Settings)}
        own = [action for action in actions if not action.option_strings or action.dest.split()[0] not in settings]
        super().add_usage(usage, own, *others, **options)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would break when a flag is added.
        super().__init__(allow_abbrev=False, formatter_class=_Formatter, **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Refuse unknown arguments here. argparse leaves that to the main parser, which lacks a command's flags."""
        arguments, unknown = super().parse_known_args(args, namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return arguments, unknown

    def error(self, message: str) -> NoReturn:
        if quoting := re.search("unrecognized arguments: |invalid choice: ", message):
            message = message[: quoting.end()] + _SECRET.sub(r"\1 ...", message[quoting.end() :])
        if re.match(r"unrecognized arguments: (-o|--out|--output)(?![\w-])", message):
            message += " (to write the output to a file, end the command with > FILE)"
        elif flag := re.match(r"unrecognized arguments: (--[\w-]+)", message):
            message += did_you_mean(flag[1], self._option_string_actions)
        elif choice := re.search(r"invalid choice: '(.*?)' \(choose from (.*)\)", message):
            message += did_you_mean(choice[1], re.findall(r"[\w-]+", choice[2]))
        raise ProgrammingError(f"{message}\nSee {self.prog} --help.")


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return each setting's flag, or None. Headers add up over the places before and after the command's name."""
    headers = [one for name, given in vars(arguments).items() if name.startswith("send_header ") for one in given]
    flags = {setting.name: getattr(arguments, setting.name, None) for setting in fields(Settings)}
    return flags | {"send_header": headers or None, "sites": None}


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Add the shared flags. They work before and after the command's name, so an absent one must leave no value."""
    output = parser.add_argument_group("output", argument_default=argparse.SUPPRESS)
    if "--format" not in parser._option_string_actions:
        output.add_argument("--format", choices=FORMATS, help="default: a table on a terminal, CSV in a pipe")
    output.add_argument(
        "--exact", action="store_true", help="in CSV and TSV, put no apostrophe before text that looks like a formula"
    )
    output.add_argument("--quiet", "-q", action="store_true", help="show no progress and no summary")
    group = parser.add_argument_group(
        "settings", "Also read from SQUEAL_* variables and config.toml.", argument_default=argparse.SUPPRESS
    )
    for setting in fields(Settings):
        flag = "--" + setting.name.replace("_", "-")
        meaning = f"{setting.metadata['meaning']} (default: {setting.metadata['shown']})"
        if setting.metadata["parse"] is boolean:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=meaning, default=argparse.SUPPRESS)
        elif setting.name == "send_header":
            group.add_argument(flag, metavar="X", action="append", dest=f"send_header {parser.prog}", help=meaning)
        elif setting.name != "sites":
            group.add_argument(flag, metavar="X", help=meaning)
