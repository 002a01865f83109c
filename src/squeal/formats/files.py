"""Open a user's file, and report its faults under its name."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from squeal.document.files import Unreadable
from squeal.errors import DataError


@contextmanager
def errors_naming(path: Path | str) -> Iterator[None]:
    """Raise each Unreadable or OSError as a DataError that names the file."""
    name = "standard input" if str(path) == "-" else path
    try:
        yield
    except Unreadable as error:
        raise DataError(f"{name}, line {error.line}: {error}" if error.line else f"{name}: {error}") from None
    except OSError as error:
        raise DataError(f"{name}: {(error.strerror or str(error)).lower()}") from None


def open_binary(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Open a file, or standard input if the path is `-`."""
    return nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")
