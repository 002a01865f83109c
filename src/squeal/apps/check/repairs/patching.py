"""Turn new addresses into a patch, and write it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from squeal.apps.check.disk import read
from squeal.apps.check.records import Source
from squeal.apps.export.destination import replacing
from squeal.document.occurrences import Spelling
from squeal.errors import DataError
from squeal.formats.markup.files import decode, format_of
from squeal.formats.markup.rewriting import rewritten, unified_diff


class Repair(NamedTuple):
    path: Path
    before: bytes
    after: bytes

    def diff(self) -> bytes:
        name = os.path.relpath(self.path.resolve(), Path.cwd().resolve())  # `patch` refuses a symlink
        return unified_diff(name.replace(os.sep, "/"), self.before, self.after)


def repair(source: Source, addresses: Mapping[Spelling, str]) -> Repair:
    decoded = decode(source.data, format_of(source.name))
    return Repair(Path(source.name), source.data, decoded.encode(rewritten(decoded.text, addresses)))


def write_repairs(repairs: Sequence[Repair], store_path: Path) -> None:
    """Replace each file in one step, or none of them if any has changed since it was read."""
    for path, before, _ in repairs:
        if read(path) != before:
            raise DataError(f"{path} changed while its links were checked, so nothing was written; run it again")
    for path, _, after in repairs:
        with replacing(path, store_path) as file:
            file.write(after)
