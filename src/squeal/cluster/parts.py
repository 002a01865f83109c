"""Read the parts of pages on executors, with the function that each relation declares."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from squeal.cluster.documents import DOCUMENT_COLUMNS, document_of
from squeal.cluster.relations import schema_of
from squeal.document import Document
from squeal.document.problems import Kind
from squeal.errors import DataError
from squeal.pages.problems import SHELL
from squeal.planner.steps import Use
from squeal.relations.functions import as_text
from squeal.relations.relation import Context, Relation

Inputs = Sequence[Sequence[str | None]]  # tuples of values for a part's keys and options

# The columns of `page` that a `PartReader` needs.
PAGE_COLUMNS = ("url", "content_type", "needs_javascript", *DOCUMENT_COLUMNS)

_CONVERSIONS: dict[str, Callable[[Any], Any]] = {"int": operator.index, "real": float, "text": as_text, "url": as_text}
_ARROW_TYPES = {"int": "int64", "real": "double", "text": "string", "url": "string"}
_PAGES_IN_BATCH = 100  # chosen by judgement: their rows are in memory together


@dataclass(frozen=True)
class PartReader:
    """Gives one page's rows of a relation, with only the columns that a statement reads, and the page's problems."""

    name: str
    read: Callable[..., list[Sequence[Any]]]
    part: str  # the attribute of `Document` that the rows come from
    columns: Mapping[str, tuple[int, str]]  # name -> its place in a row of `read`, and its type
    inputs: Inputs | None  # for every page; None if the relation is bound, so that each page brings its own

    @classmethod
    def of(cls, relation: Relation, use: Use, context: Context, inputs: Inputs | None) -> PartReader:
        assert relation.page_part and relation.part
        own = [column.name for column in relation.columns[1 + relation.page_part.with_url_id :]]
        schema = schema_of(relation, use.columns - {"url"} or own[:1])  # a row needs a column, if only to be counted
        columns = {name: (own.index(name), kind) for name, kind in schema.items()}
        return cls(relation.name, relation.page_part.reader(context, use.columns), relation.part, columns, inputs)

    @property
    def arrow_type(self) -> Any:
        """The type of what `of_page` returns."""
        import pyarrow

        row = pyarrow.struct([(name, _ARROW_TYPES[kind]) for name, (_, kind) in self.columns.items()])
        problem = pyarrow.struct([("url", "string"), ("cause", "string")])
        return pyarrow.struct([("rows", pyarrow.list_(row)), ("problems", pyarrow.list_(problem))])

    @property
    def batch_type(self) -> Any:
        """The type of a row of the batches that it gives when it is called."""
        import pyarrow

        return pyarrow.struct([("url", "string"), ("part", self.arrow_type)])

    def of_page(self, page: Mapping[str, Any]) -> dict[str, Any]:
        problems: dict[tuple[str, str], None] = {}

        def warn(cause: str, kind: Kind = Kind.OTHER) -> None:
            problems[page["final_url"], cause] = None

        rows: list[Sequence[Any]] = []
        if document := document_of(page):
            document.warn = warn
            rows = self.read(document, *(page["inputs"] if self.inputs is None else self.inputs))
            if page["needs_javascript"]:
                problems[page["url"], SHELL] = None
            if self.inputs is None and not rows and (cause := self._why_none(document, page["content_type"])):
                problems[page["url"], cause] = None
        return {"rows": list(map(self._converted, rows)), "problems": list(problems)}

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Turn Arrow batches of pages into batches of their `url` and their `part`."""
        import pyarrow

        kind = self.arrow_type
        for batch in batches:
            for start in range(0, len(batch), _PAGES_IN_BATCH):
                pages = batch.slice(start, _PAGES_IN_BATCH)
                parts = pyarrow.array([self.of_page(page) for page in pages.to_pylist()], kind)
                yield pyarrow.record_batch([pages["url"], parts], names=["url", "part"])

    def _why_none(self, document: Document, content_type: str | None) -> str | None:
        if document.has(self.part):
            return document.problem
        return f"{self.name} rows cannot be read from {content_type or 'a body of no stated type'}"

    def _converted(self, row: Sequence[Any]) -> tuple[Any, ...]:
        try:
            return tuple(
                None if row[place] is None else _CONVERSIONS[kind](row[place]) for place, kind in self.columns.values()
            )
        except (TypeError, ValueError, IndexError):
            raise DataError(f"a row of {self.name} does not fit its declared columns: {row!r:.200}") from None


def rows_sql(parts: str) -> str:
    """Return the SQL for a relation's rows, given a table of `url` and `part`."""
    return f"SELECT url, inline(part.rows) FROM {parts}"


def problems_sql(parts: str) -> str:
    return f"SELECT inline(part.problems) FROM {parts}"
