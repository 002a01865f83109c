"""Exit statuses, and lines for the person at the terminal."""

import sys

from squeal.formats.escaping import printable

COMPLETE = 0
BROKEN_LINKS = 1
BAD_INPUT = 2
PARTIAL = 3
INTERRUPTED = 130


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)
