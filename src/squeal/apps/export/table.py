"""Write the answer to a statement as a Parquet file."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import IO

from squeal.engine.engine import Result
from squeal.errors import ProgrammingError
from squeal.formats.parquet import require_pyarrow, write_parquet
from squeal.language.listener import GatheringListener, Listener
from squeal.pages.job import Job, Tally


class ParquetListener(GatheringListener):
    """A listener that writes the one result of a program, and passes progress on to `outer`."""

    def __init__(self, file: IO[bytes], declared: Mapping[str, str], outer: Listener) -> None:
        require_pyarrow()  # before anything is fetched
        super().__init__()
        self._file = file
        self._declared = declared
        self._outer = outer
        self._rows: int | None = None

    @property
    def rows(self) -> int:
        if self._rows is None:
            raise ProgrammingError("the query has no result to export; give a SELECT")
        return self._rows

    def result(self, result: Result) -> None:
        if not result.columns:
            return
        if self._rows is not None:
            raise ProgrammingError("the query has several results, and a Parquet file holds one")
        scratch = Path(self._file.name).parent  # the system's temporary folder may be in memory
        self._rows = write_parquet(self._file, result.columns, result.rows, self._declared, scratch)

    def fetching(self, tally: Tally) -> None:
        self._outer.fetching(tally)

    def finished(self, job: Job) -> None:
        super().finished(job)
        self._outer.finished(job)
