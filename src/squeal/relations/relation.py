"""How a table is declared. The planner and the engine know nothing else about any relation."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from squeal.document import Document
from squeal.helpers.outside import OutsideHelpers
from squeal.pages.job import Job
from squeal.pages.pages import Pages
from squeal.planner.signature import Access, Signature, column_names
from squeal.planner.tokens import quote_name
from squeal.relations import unusable
from squeal.store.bodies import DocumentCache
from squeal.store.database import Store
from squeal.store.hiding import HIDDEN_PAGES, has_hidden_pages
from squeal.store.strings import intern_all
from squeal.store.visits import Page, has_good_page

if TYPE_CHECKING:
    from squeal.relations.page_parts import PagePart
    from squeal.store.corpus import Corpus

_PARSED_COLUMN = re.compile(r"squeal_(text|markdown|contents)\((\w+\.document_id)")


@dataclass(frozen=True)
class Context:
    """The job, the store and the services that a fill function may use."""

    job: Job
    store: Store
    pages: Pages
    outside: OutsideHelpers
    documents: DocumentCache
    on_fetched: Callable[[list[Page]], None] = lambda pages: None

    def using(self, **changes: Any) -> Context:
        """Return this context under a policy in which some fields, or some settings, have other values."""
        return replace(self, job=self.job.using(**changes))

    @property
    def corpus(self) -> Corpus:
        """The stored pages as they are now. Ask again after fetching."""
        from squeal.store.corpus import Corpus

        return Corpus(self.store, self.job)

    def fetch(self, urls: Sequence[str]) -> list[Page]:
        """Get the pages politely, in parallel and within the budget, using stored copies that are fresh."""
        pages = self.pages.get(self.job, urls)
        self.on_fetched(pages)
        return pages

    def ids(self, texts: Iterable[str | None], are_urls: bool) -> dict[Any, int]:
        return intern_all(self.store, [text for text in dict.fromkeys(texts) if text is not None], are_urls)

    def document(self, page: Page) -> Document | None:
        """Return the page's document, or None unless its verdict is ok."""
        return None if page.document_id is None else self.documents.get(page.document_id)

    def report_empty_store(self) -> bool:
        """Give a notice if no page has been stored, and return whether that is so."""
        if has_good_page(self.store, self.job.read_time):
            return False
        if has_hidden_pages(self.store):
            self.job.notice(HIDDEN_PAGES)
        elif self.job.settings.as_of:
            self.job.notice("the store held no pages at the as-of time")
        else:
            self.job.notice("the store holds no pages; squeal crawl or squeal import adds some")
        return True


@dataclass(frozen=True)
class Request:
    """A batch of values to fill rows for."""

    access: Access
    keys: Sequence[tuple[Any, ...]]  # a value for each of `access.inputs`; None for an option left open
    columns: Collection[str]  # those that the statement reads; a costly one may be left out otherwise
    is_literal: bool  # the user wrote the values, and wants rows, not their absence
    from_store: bool  # the values come from an unbound relation
    stays_local: bool  # no outside helper may be asked: the values come from an unbound or a personal relation
    partners: Sequence[str] = ()  # other values that a row's page must match too: see `Access.pairs_on`
    scanned_pages: Sequence[Page] | None = None  # in a scan, the keys' pages as they were when the statement began

    @property
    def values(self) -> list[Any]:
        """The values of the first key, for an access that has only one."""
        return [key[0] for key in self.keys]

    def by_options(self) -> dict[tuple[Any, ...], list[Any]]:
        """Group `values` by the options that they came with, so that each group can be one batch."""
        groups: dict[tuple[Any, ...], list[Any]] = {}
        for key in self.keys:
            groups.setdefault(key[1:], []).append(key[0])
        return groups


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # INTEGER, REAL, TEXT, or URL: text that values are normalised to be compared with
    meaning: str
    sql: str | None = None  # over `Relation.source`; by default the filled row's column of this name


@dataclass(frozen=True)
class Shape:
    """The temporary table that holds filled rows."""

    name: str
    columns: tuple[str, ...]  # as in CREATE TABLE. A row replaces an earlier one with the same primary key.
    indexed: tuple[str, ...] = ()


Rows = Iterable[Sequence[Any]]


@dataclass(frozen=True)
class Relation:
    """A table filled on demand. The simplest has a name, columns, an access and a `fill` of whole rows."""

    name: str
    meaning: str
    columns: Sequence[Column]
    accesses: Sequence[Access] = ()
    fill: Callable[[Context, Request], Rows] | None = None
    # The rows when nothing binds the relation, as a SELECT or a function.
    stored: str | Callable[[Context, Collection[str]], Rows] | None = None
    # A relation may instead fill rows of another `shape`, and be SQL over them: `source` is its FROM clause, in
    # which `{rows}` is the filled table, and `joins` are added to it when a column or a later join uses their alias.
    shape: Shape | None = None
    source: str = "{rows} w"
    joins: Mapping[str, str] = field(default_factory=dict)
    parses_pages: bool = False  # whether filling it reads the parts of each page's `Document`
    # The attribute of `Document` that its rows come from, such as "cells". If it names none, HTML is assumed.
    part: str | None = None
    explains_failures: bool = False  # whether it says itself what became of the pages that it fetches
    has_old_versions: bool = False
    covers: str = ""  # what it has rows for, if it never fetches; said when a statement that reads it gives none
    over_store: bool = False  # see `Signature`, also for the next three
    one_row_per_key: bool = False
    unbound_order: int = 1
    is_personal: bool = False
    is_untraceable: bool = False  # it keeps text from pages without their visits, so store/hiding.py cannot filter it
    scanned_by: Access | None = None  # see `Signature`. Its `fill` must get its pages from `pages_of`
    page_part: PagePart | None = None  # if its rows are a function of each page's document alone

    @cached_property
    def signature(self) -> Signature:
        return Signature(
            self.name,
            tuple(column.name for column in self.columns),
            frozenset(column.name for column in self.columns if column.type == "URL"),
            tuple(self.accesses),
            over_store=self.over_store,
            one_row_per_key=self.one_row_per_key,
            unbound_order=self.unbound_order,
            is_personal=self.is_personal,
            scanned_by=self.scanned_by,
            parsed_columns=frozenset(self.parsed_columns),
        )

    @cached_property
    def defining(self) -> frozenset[str]:
        accesses = [access for access in self.accesses if not (access.over_store or self.over_store)]
        return frozenset(column_names(key for access in accesses for key in access.keys))

    @cached_property
    def filled_shape(self) -> Shape:
        own = [column for column in self.columns if column.sql is None]
        # Only first keys are indexed. SQLite would expect few rows for each selector too, and make it an inner loop.
        keys = column_names(access.keys[0] for access in self.accesses if not access.over_store)
        return self.shape or Shape(
            self.name,
            tuple(f"{quote_name(column.name)} {column.type.replace('URL', 'TEXT')}" for column in own),
            tuple(column.name for column in own if column.name in keys),
        )

    def rows_for(self, context: Context, request: Request) -> Iterator[tuple[Any, ...]]:
        """Yield the rows for a request, and then report the pages that were fetched for them but could not be used."""
        assert self.fill
        fetched: list[Page] = []
        rowless, place = set(request.values), self._place_of_key(request)
        for row in map(tuple, self.fill(replace(context, on_fetched=fetched.extend), request)):
            if place is not None:
                rowless.discard(row[place])
            yield row
        if fetched and not self.explains_failures:
            job, store = context.job, context.store
            unusable.report_failures(job, fetched)
            unusable.report_shells(job, store, fetched)
            self.report_types(context, [page for page in fetched if page.url in rowless])

    def report_types(self, context: Context, rowless: Sequence[Page]) -> None:
        """Report those of these pages that are of a type that this relation cannot read."""
        unusable.report_types(context.job, context.store, rowless, [self.part or "tree"], f"{self.name} rows")

    def sequence_for(self, context: Context, request: Request) -> Iterator[Sequence[Any] | str]:
        """Start the lazy sequence of one key (see `Access.numbered_by`), which reports the unusable pages it meets."""

        def report(pages: list[Page]) -> None:
            if not self.explains_failures:
                unusable.report_failures(context.job, pages)
                unusable.report_shells(context.job, context.store, pages)

        assert self.fill
        return iter(self.fill(replace(context, on_fetched=report), request))

    def _place_of_key(self, request: Request) -> int | None:
        """Return where a filled row has the request's first key. Rows of another shape do not tell."""
        names, key = [column.name for column in self.columns if column.sql is None], request.access.keys[0].column
        return None if self.shape or key not in names else names.index(key)

    def parses(self, wanted: Collection[str]) -> bool:
        """Return whether reading these columns parses pages."""
        return self.parses_pages or not self.parsed_columns.keys().isdisjoint(wanted)

    @cached_property
    def parsed_columns(self) -> dict[str, tuple[str, str]]:
        """For each column that SQLite has a body read for: the part that it reads, and the SQL for the document."""
        found = ((column.name, _PARSED_COLUMN.search(column.sql or "")) for column in self.columns)
        return {name: (match[1], match[2]) for name, match in found if match}

    def rows_sql(self, filled: str, wanted: Collection[str]) -> str:
        """Return a SELECT of the wanted columns, over the table or subquery `filled`."""
        values = {
            column.name: column.sql or f"w.{quote_name(column.name)}"
            for column in self.columns
            if column.name in wanted
        }
        # SQLite tests a condition as soon as it has the tables that it names, and one with a subquery last. So a
        # column that takes a parse is made a subquery that names the others, and their filters come before it.
        if others := ", ".join(sql for name, sql in values.items() if name not in self.parsed_columns):
            for name in self.parsed_columns.keys() & values:
                values[name] = f"(SELECT {values[name]} WHERE coalesce(1, {others}))"
        selected = ", ".join(f"{sql} AS {quote_name(name)}" for name, sql in values.items())
        joins = ""
        for alias, join in reversed(list(self.joins.items())):
            if re.search(rf"\b{alias}\.", selected + joins):
                joins = f" {join}{joins}"
        return f"SELECT {selected or 1} FROM {self.source.replace('{rows}', filled)}{joins}"
