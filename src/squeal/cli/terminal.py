"""Exit statuses, and lines for the person at the terminal."""

import os
import sys
from typing import TextIO

from squeal.formats.escaping import printable

COMPLETE = 0
BROKEN_LINKS = 1
BAD_INPUT = 2
PARTIAL = 3
INTERRUPTED = 130


def say(text: str) -> None:
    try:
        print(printable(text), file=sys.stderr)
    except BrokenPipeError:  # the work must go on, since its exit status is still wanted
        discard(sys.stderr)


def discard(*streams: TextIO) -> None:
    """Write no more to a reader that has had enough, as `head` does. Python would fail again on flushing at exit."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
