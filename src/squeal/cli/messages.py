"""Lines for the person at the terminal, on stderr."""

import sys

from squeal.formats.terminal import printable


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)
