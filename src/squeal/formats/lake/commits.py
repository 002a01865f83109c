"""A write adds batches of files, which count from the moment that the next commit lists them."""

from __future__ import annotations

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from squeal.errors import OperationalError
from squeal.formats.lake.files import Files

FORMAT = 1
SCRATCH = "_scratch"

_COMMITS = "_commits"


@dataclass(frozen=True)
class Batch:
    """The counts of a batch's files, which show when one is missing or has been added."""

    files: int
    buckets: int = 0  # 0 if the table is not laid out in buckets
    empty_buckets: Sequence[int] = field(default_factory=list)  # which have no folder

    @classmethod
    def found_in(cls, files: Files, folder: str, buckets: int) -> Batch:
        counts = [len(parts(files, f"{folder}/bucket={bucket}")) for bucket in range(buckets)]
        empty = [bucket for bucket, count in enumerate(counts) if not count]
        return cls(sum(counts) + len(parts(files, folder)), buckets, empty)


@dataclass
class Commit:
    """The whole state of a lake, apart from `sources`."""

    number: int = 0
    tables: dict[str, dict[str, Batch]] = field(default_factory=dict)  # by table, and then by name
    crawls: dict[str, str] = field(default_factory=dict)  # for the rules of each unfinished one, its id
    sources: list[str] = field(default_factory=list)  # the archives that this commit took in

    def following(self) -> Commit:
        tables = {name: dict(batches) for name, batches in self.tables.items()}
        return Commit(self.number + 1, tables, dict(self.crawls))

    def new_batch(self) -> str:
        return f"{self.number}-{uuid.uuid4().hex[:12]}"


def folder_of(table: str, batch: str) -> str:
    return f"{table}/batch={batch}"


def parts(files: Files, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.names(folder) if name.endswith(".parquet")]


def damaged(files: Files, what: str) -> OperationalError:
    return OperationalError(f"{files.location} is damaged: {what}")


class Log:
    def __init__(self, files: Files) -> None:
        self.files = files

    def latest(self, may_be_new: bool = False) -> Commit:
        with self._reporting():
            if names := self._names():
                return self._read(names[-1])
            if not may_be_new:
                raise OperationalError(f"there is no lake at {self.files.location}")
            if self.files.names("") not in ([], [_COMMITS]):
                raise OperationalError(f"{self.files.location} holds other files, so no lake is made there")
        self.add(Commit())
        return Commit()

    def sources(self) -> set[str]:
        with self._reporting():
            return {source for name in self._names() for source in self._read(name).sources}

    def add(self, commit: Commit) -> None:
        text = json.dumps({"format": FORMAT, **asdict(commit)}, indent=1)
        with self._reporting():
            try:
                self.files.create(f"{_COMMITS}/{commit.number:09}.json", text.encode())
            except FileExistsError:
                raise OperationalError(
                    f"another program wrote to {self.files.location} meanwhile, and a lake takes one writer at a time; "
                    "run this again"
                ) from None

    def sweep(self, commit: Commit, tables: Iterable[str]) -> None:
        """Remove the batches that this commit dropped, and those of earlier writes that never committed."""
        with self._reporting():
            if self.latest() != commit:  # on an object store, another writer may have replaced it
                return
            for table in tables:
                for name in self.files.names(table):
                    found = re.fullmatch(r"batch=((\d+)-\w+)", name)
                    if found and int(found[2]) <= commit.number and found[1] not in commit.tables.get(table, ()):
                        self.files.remove(f"{table}/{name}")

    def _names(self) -> list[str]:
        return sorted(name for name in self.files.names(_COMMITS) if re.fullmatch(r"\d{9}\.json", name))

    def _read(self, name: str) -> Commit:
        try:
            fields = json.loads(self.files.read(f"{_COMMITS}/{name}"))
            if (version := fields["format"]) > FORMAT:
                raise OperationalError(
                    f"{self.files.location} is in format {version}, from a newer release; this one reads up to "
                    f"{FORMAT}. Upgrade Squeal to open it. The lake is untouched"
                )
            tables = {
                table: {key: Batch(one["files"], one["buckets"], one["empty_buckets"]) for key, one in batches.items()}
                for table, batches in fields["tables"].items()
            }
            return Commit(fields["number"], tables, fields["crawls"], fields["sources"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise damaged(self.files, f"{_COMMITS}/{name} cannot be read") from None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OperationalError(f"cannot use the lake at {self.files.location}: {error.strerror or error}") from None
