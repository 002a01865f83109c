"""`content_similarity`, `link_similarity` and `semantic_similarity`. They read the store, and never fetch."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from squeal.errors import NotSupportedError, ProgrammingError
from squeal.pages.addresses import page_address
from squeal.planner.tokens import quote_name
from squeal.store import categories, strings
from squeal.store.database import Store

if TYPE_CHECKING:
    from squeal.formats.categories import Directory
    from squeal.mining.taxonomy import Taxonomy
    from squeal.relations.relation import Context
    from squeal.store.corpus import Corpus

DEFAULT_TABLE = "categories"

_DIGITS = 6


class Similarities:
    def __init__(self, store: Store, running: Callable[[], Context] | None) -> None:
        self._store = store
        self._running = running
        self._latest: Corpus | None = None
        self._statement: Context | None = None
        self._sources: dict[str | None, _Source | None] = {}  # read once in a statement

    def content(self, one: object, other: object) -> float | None:
        corpus, rows = self._find(one, other)
        cosine = corpus.cosines.of(*rows) if rows else None
        return None if cosine is None else round(cosine, _DIGITS)

    def link(self, one: object, other: object) -> float | None:
        corpus, rows = self._find(one, other)
        return round(corpus.neighbourhoods.of(*rows), _DIGITS) if rows else None

    def semantic(self, one: object, other: object, table: object = None) -> float | None:
        corpus, rows = self._find(one, other)
        taxonomy, filed = self._taxonomy(corpus, None if table is None else str(table))
        if not rows or rows[0] not in filed or rows[1] not in filed:
            return None
        return round(float(taxonomy.similarities(filed[rows[0]])[filed[rows[1]]].max()), _DIGITS)

    def save_terms(self) -> None:
        """Read the terms now. In the middle of a write, even one to a scratch table, they could not be saved."""
        _ = self._corpus().bags

    def _find(self, *values: object) -> tuple[Corpus, tuple[int, int] | None]:
        corpus = self._corpus()
        one, other = (self._row(corpus, value) for value in values)
        return corpus, None if one is None or other is None else (one, other)

    def _row(self, corpus: Corpus, value: object) -> int | None:
        if isinstance(value, str) and not value.isdecimal():
            url = page_address(self._store, self._context().job.policy, value)
        else:
            url = strings.text_of_given(self._store, value, is_url=True)
        if url and url not in corpus.row_of:
            corpus.job.notice("the similarity of a page that is not stored is null; a join with `page` fetches it")
        return corpus.row_of.get(url or "")

    def _context(self) -> Context:
        assert self._running
        return self._running()

    def _corpus(self) -> Corpus:
        """Return the corpus as it is at this call, since a statement may fetch between one call and the next."""
        context = self._context()
        if not (self._latest and self._latest.job is context.job and self._latest.is_current()):
            self._latest = context.corpus
        return self._latest

    def _taxonomy(self, corpus: Corpus, table: str | None) -> tuple[Taxonomy, dict[int, list[int]]]:
        """Return the taxonomy, and by row the numbers of each page's categories."""
        if self._statement is not self._context():
            self._statement, self._sources = self._context(), {}
        if table not in self._sources:
            self._sources[table] = _source(self._store, table)
        if (source := self._sources[table]) is None:
            raise ProgrammingError(
                f"semantic_similarity needs categories: import a table `{DEFAULT_TABLE}` with url and category, "
                "or run `squeal study locality --categories FILE`"
            )

        def build() -> tuple[Taxonomy, dict[int, list[int]]]:
            from squeal.mining.taxonomy import Taxonomy

            directory = _directory(source, table)
            for notice in directory.notices:
                corpus.job.notice(notice)
            taxonomy = Taxonomy((category for _, category in directory.filings), directory.cross_links)
            return taxonomy, {row: taxonomy.numbers(own) for row, own in corpus.filed(directory.filings).items()}

        return corpus.cached(f"taxonomy {table!r}", build, inputs=source)


_Source = str | tuple[list[str], list[tuple[object, ...]]]  # as a study kept it, or a table's columns and rows


def stored_directory(store: Store) -> Directory | None:
    """Return the user's table `categories`, or else what a study was last given."""
    source = _source(store, None)
    return None if source is None else _directory(source, None)


def has_default_table(store: Store) -> bool:
    return bool(_columns(store, DEFAULT_TABLE))


def _columns(store: Store, table: str) -> list[str]:
    sql = "SELECT name FROM pragma_table_info(?1) WHERE EXISTS (SELECT 1 FROM pragma_table_list(?1))"
    return [name for (name,) in store.rows(sql, (table,))]


def _source(store: Store, table: str | None) -> _Source | None:
    if table is None and not has_default_table(store):
        return categories.load(store)
    name = DEFAULT_TABLE if table is None else table
    copy = "copy the categories into one with CREATE TABLE ... AS SELECT"
    if not (columns := _columns(store, name)):
        raise ProgrammingError(f"semantic_similarity: you have no table {name}; {copy}")
    try:
        return columns, store.rows(f"SELECT {', '.join(map(quote_name, columns))} FROM {quote_name(name)}")
    except NotSupportedError:
        raise NotSupportedError(f"{name} reads a relation, and is not a table; {copy}") from None


def _directory(source: _Source, table: str | None) -> Directory:
    from squeal.formats.categories import Directory, categories_in

    if isinstance(source, str):
        return Directory(*categories.unpack(source), [])
    return categories_in(*source, f"the table {table or DEFAULT_TABLE}")
