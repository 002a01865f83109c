"""Run one SQL statement."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import apsw

from squeal.engine import explain, notices
from squeal.engine.catalog import Catalog
from squeal.engine.checking import Checked, check, refuse_files
from squeal.engine.diagnosis import diagnose
from squeal.engine.execution import Execution
from squeal.engine.parsed_columns import KEPT_COLUMNS
from squeal.engine.statements import Statement, StatementCache
from squeal.errors import DataError, Place, ProgrammingError
from squeal.helpers.outside import OutsideHelpers
from squeal.pages.job import Job
from squeal.pages.pages import Pages
from squeal.permissions import Permission
from squeal.planner.early_stop import PENDING
from squeal.planner.sequences import NEXT_NUMBER
from squeal.planner.tokens import quote_name, tokenize
from squeal.planner.volatile import ONCE
from squeal.relations.functions import functions
from squeal.relations.relation import Context, Relation
from squeal.store import user_tables
from squeal.store.bodies import DocumentCache
from squeal.store.database import Row, Store
from squeal.store.hiding import check_still_hidden, refuse_if_hiding
from squeal.store.views import READ_TIME
from squeal.store.visits import NOW

_EXPLAIN = re.compile(r"\s*EXPLAIN\b(\s+QUERY\s+PLAN\b)?", re.IGNORECASE)
_Values = Sequence[Any] | Mapping[str, Any]
_INSTRUCTIONS_BETWEEN_CHECKS = 200_000  # a few milliseconds


@dataclass(frozen=True)
class Result:
    columns: list[str]  # empty if the statement gives no rows
    rows: Iterable[Row]
    changes: int = -1  # rows that it inserted, updated or deleted
    last_rowid: int | None = None


class Engine:
    """Runs the SQL statements of one connection, and owns the SQL functions that they can call."""

    def __init__(self, store: Store, pages: Pages, outside: OutsideHelpers, relations: Iterable[Relation]) -> None:
        self.store = store
        self.pages = pages
        self.outside = outside
        self.catalog = Catalog(store, relations)
        self._documents = DocumentCache(store)
        self.functions = functions(store, self._running_context, self._documents)
        self._statements = StatementCache(store, self.catalog)
        self._running: Execution | None = None
        # SQLite's own would count the writes to the store's tables as the user's.
        self._last_changes = self._last_rowid = 0
        self._register_functions()

    @contextmanager
    def run(
        self, job: Job, sql: str, parameters: Sequence[Any] = (), then: Callable[[], None] | None = None
    ) -> Iterator[Result]:
        """Run `sql`, which has a `?` for each parameter. `then` joins the transaction of a write.

        The result's rows can be read until the block ends. A partial answer shows in `job.partial_reasons`.
        """
        if explaining := _EXPLAIN.match(sql):
            sql = " " * explaining.end() + sql[explaining.end() :]
            job = job.as_dry_run()
        if job.settings.confined or Permission.FILES in job.settings.denied:
            self.store.db.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)  # so that SQLite refuses too, however it reads the text
        if job.settings.confined:
            refuse_files(next((t.keyword for t in tokenize(sql) if t.keyword not in ("EXPLAIN", "QUERY", "PLAN")), ""))
        with self._diagnosing(sql, is_users_text=True):
            statement = self._statements.prepare(sql, job.settings.denied)
        explanation = explain.Explanation(job)
        execution = Execution(self.catalog.relations, self.context(job), parameters, explanation.record)
        sharing_parses = self._documents.for_statement(statement.parse_passes, job.report_page)
        with self._diagnosing(sql, is_users_text=False), self._as_running(execution), sharing_parses:
            for function in self.functions:
                if function.prepare and function.name in statement.checked.functions and not explaining:
                    function.prepare()
            self._begin(statement, job)
            if statement.plan:
                if notices.rests_on_stored_pages(statement.plan) and not job.policy.stored_only:
                    execution.context.report_empty_store()
                execution.run(statement.plan, statement.in_place)
            self.store.db.set_last_insert_rowid(self._last_rowid)
            final, values = (statement.plan.query.sql, execution.parameters) if statement.plan else (sql, parameters)
            if explaining and explaining[1]:
                rows = self.store.db.execute(f"EXPLAIN QUERY PLAN {final}", values).fetchall()
                yield Result(["id", "parent", "detail"], [(row[0], row[1], row[3]) for row in rows])
            elif explaining:
                yield Result(explain.COLUMNS, explanation.rows(statement.plan))
            elif statement.checked.changes_store:
                yield self._write(statement, job, final, values, then)
            elif self._calls_writing_function(statement):
                yield Result(statement.checked.columns, self.store.rows_that_may_write(final, values))
            else:
                cursor = self.store.db.execute(final, values)
                try:
                    yield Result(statement.checked.columns, self._explaining_emptiness(cursor, statement, job))
                finally:
                    cursor.close(force=True)

    def check(self, sql: str) -> Checked:
        """Raise if a statement is wrong, and else return what it would read, write and give. Nothing is run."""
        with self._diagnosing(sql, is_users_text=True):
            return self._statements.prepare(sql).checked

    def context(self, job: Job) -> Context:
        check_still_hidden(self.store)
        return Context(job, self.store, self.pages, self.outside, self._documents)

    def _begin(self, statement: Statement, job: Job) -> None:
        """Trust the hosts that the user wrote, and warn about each unbound relation, or refuse it under `strict`."""
        plan = statement.plan
        tables = statement.names | ({user_tables.PAGES} if plan and plan.unbound else set())
        job.written_hosts.add(statement.literals, tables=tables)
        job.typed_urls.add(statement.literals)
        for notice in statement.notices:
            job.notice(notice)
        if plan is None:
            return
        for use in (*plan.uses, *plan.unbound):
            if self.catalog.relations[use.relation.name].is_untraceable:
                refuse_if_hiding(self.store, use.relation.name)
        for use in plan.unbound:
            if job.policy.stored_only or use.relation.over_store:
                continue
            if job.settings.strict:
                keys = notices.missing_keys(use, plan)
                offset = next((t.start for t in tokenize(statement.sql) if t.value.lower() == use.relation.name), None)
                place = None if offset is None else Place(statement.sql, offset)
                raise ProgrammingError(f"{use.label} is unbound, and strict is set: nothing gives its {keys}", place)
            job.notice(notices.unbound_notice(use, plan, self.catalog.relations[use.relation.name]))

    def _explaining_emptiness(self, rows: Iterator[Row], statement: Statement, job: Job) -> Iterator[Row]:
        """Return the same rows. If there are none, name the statement's relations that fetch nothing."""
        relations = [self.catalog.relations[use.relation.name] for use in statement.plan.uses] if statement.plan else []
        if not any(relation.covers for relation in relations):
            return rows
        if (first := next(rows, None)) is not None:
            return chain([first], rows)
        for relation in relations:
            if relation.covers and (relation.is_personal or not self.context(job).report_empty_store()):
                job.notice(f"{relation.name} never fetches: it covers only {relation.covers}")
        return rows

    def _write(
        self, statement: Statement, job: Job, sql: str, values: _Values, then: Callable[[], None] | None
    ) -> Result:
        checked = statement.checked
        job.require_complete("nothing was written from it (allow-partial would write it)")
        with self.store.writing():
            exists = checked.created and self.store.db.table_exists(checked.created_in, checked.created)
            made = None if exists else checked.created
            rows = self.store.db.execute(sql, values).fetchall()
            changes = self.store.db.changes() if checked.changes_rows else -1
            last_rowid = self.store.db.last_insert_rowid()
            if checked.created and checked.is_view:
                self._check_view(checked.created_in, checked.created)
            elif made and checked.selects:  # SQLite does not count the rows of a CREATE TABLE ... AS
                ((changes,),) = self.store.rows(f"SELECT count(*) FROM {checked.created_in}.{quote_name(made)}")
            if Permission.WRITES not in job.settings.denied:  # or a temporary table could pass for one of the user's
                self._record_hosts(checked, job)
            if then:
                then()
        if checked.changes_rows:
            self._last_changes, self._last_rowid = changes, last_rowid
        return Result(checked.columns, rows, changes, self._last_rowid if checked.changes_rows else None)

    def _record_hosts(self, checked: Checked, job: Job) -> None:
        """Keep up the record of which hosts were written into which tables."""
        for table in checked.writes - checked.drops:
            user_tables.remember_hosts(self.store, table, job.written_hosts.all())
        for table in checked.drops:
            user_tables.forget(self.store, table)
        if checked.renames:
            user_tables.rename(self.store, *checked.renames)

    def _check_view(self, schema: str, name: str) -> None:
        """Compile a query of a new view, because SQLite itself accepts a view of tables that do not exist."""
        sql = f"SELECT * FROM {quote_name(schema)}.{quote_name(name)}"
        check(self.store, sql, tokenize(sql))

    def _calls_writing_function(self, statement: Statement) -> bool:
        return any(function.writes and function.name in statement.checked.functions for function in self.functions)

    def _running_context(self) -> Context:
        assert self._running
        return self._running.context

    @contextmanager
    def _as_running(self, execution: Execution) -> Iterator[None]:
        outer, self._running = self._running, execution
        try:
            yield
        finally:
            self._running = outer
            execution.parsed_columns.close()
            execution.scratch.clean_up()

    @contextmanager
    def _diagnosing(self, sql: str, is_users_text: bool) -> Iterator[None]:
        try:
            with self.store.translating_errors():
                yield
        except apsw.Error as error:
            raise diagnose(error, sql, self.catalog, is_users_text) from error
        except UnicodeDecodeError as error:  # SQLite lets any bytes be TEXT
            byte = error.object[error.start]
            raise DataError(
                f"a text is not valid UTF-8 (it has the byte {byte:02X}); read it with hex() or CAST(... AS BLOB)"
            ) from error

    def _register_functions(self) -> None:
        def once(*arguments: Any) -> Any:
            assert self._running
            return self._running.memoized.setdefault(arguments[:-1], arguments[-1])

        def parsed_column(part: str, document_id: Any) -> Any:
            assert self._running
            return self._running.parsed_columns.get(part, document_id)

        def check_for_cancel() -> bool:
            """Raise if the job was cancelled. Being in Python for a moment also lets Ctrl-C through."""
            if self._running:
                self._running.context.job.check_cancelled()
            return False

        db = self.store.db
        for function in self.functions:
            function.register(db)
        for part in KEPT_COLUMNS:
            db.create_scalar_function(f"squeal_{part}", partial(parsed_column, part), 1, deterministic=True)
        db.create_scalar_function("changes", lambda *_: self._last_changes, 0)
        db.create_scalar_function(ONCE, once)
        db.create_scalar_function(PENDING, lambda *key: bool(self._running and self._running.is_pending(*key)))
        db.create_scalar_function(NEXT_NUMBER, lambda *key: self._running and self._running.next_number(*key))
        db.create_scalar_function(
            READ_TIME.rstrip("()"),
            lambda *_: self._running.context.job.read_time if self._running else NOW,
            0,
            deterministic=True,
        )
        db.set_progress_handler(check_for_cancel, _INSTRUCTIONS_BETWEEN_CHECKS)
