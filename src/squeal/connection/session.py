"""The boundary of a unit of work: every statement and every operation of a connection runs as a job opened here.

A job gets its budgets from the settings, may reach the private hosts that the user wrote, reports to a listener, and
ends in `PartialAnswer` if it had to leave something out.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from squeal.engine.engine import Engine
from squeal.errors import Cancelled, InterfaceError, PartialAnswer
from squeal.language.interpreter import Interpreter, Quit
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters, checked_text, values_by_offset
from squeal.language.parser import parse_program
from squeal.language.phrases import keyword_at
from squeal.language.syntax import Source
from squeal.language.variables import Definitions
from squeal.net.keyring import Keyring
from squeal.pages.job import Job, refuse_partial
from squeal.pages.policy import Policy
from squeal.pages.trust import WrittenHosts
from squeal.permissions import Permission
from squeal.planner.tokens import tokenize
from squeal.relations.relation import Context
from squeal.settings import Settings
from squeal.store import user_tables
from squeal.store.database import Row, now
from squeal.store.hiding import HIDDEN_PAGES, has_hidden_pages

Answer = TypeVar("Answer")


class Session:
    """The state that lasts from job to job on one connection. Threads may share it; their jobs take turns."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.engine = engine
        self.defined = Definitions(settings)
        self.overrides: Mapping[str, Any] = {}  # settings that differ for now; `defined` may be shared
        self.keyring = Keyring(settings)
        self.lock = threading.RLock()
        self.is_closed = False
        self._cancellation: threading.Event | None = None  # that of the call whose turn it is
        self._time_is_up = threading.Event()  # likewise

    @property
    def settings(self) -> Settings:
        return replace(self.defined.settings, **self.overrides) if self.overrides else self.defined.settings

    def perform(
        self,
        work: Callable[[Context], Answer],
        listener: Listener | None = None,
        *,
        written: Iterable[object] = (),
        may_be_partial: bool = False,
    ) -> Answer:
        """Run an operation as one job, and return its answer.

        `written` are the user's own arguments, as typed. Their hosts may be fetched even if they are private.
        `may_be_partial` is for an answer that itself says what was left out, as the summary of a crawl does.
        """
        listener = listener or Listener()
        with self.in_use(), self._job(listener, now(), written) as job:
            answer = work(self.engine.context(job))
            if isinstance(answer, list) and not answer and has_hidden_pages(self.engine.store):
                job.notice(HIDDEN_PAGES)
        if (reasons := job.partial_reasons) and not listener._shows_partial_answers:
            if not may_be_partial:
                refuse_partial(job.settings, reasons, *_as_table(answer))
            logging.getLogger("squeal").warning("%s", PartialAnswer(reasons))
        return answer

    def run(self, source: Source, parameters: Parameters, listener: Listener, began: int | None = None) -> None:
        """Run each top-level statement as a job, with a budget of its own. QUIT raises `Quit`."""
        with self.in_use():
            program = parse_program(replace(source, text=checked_text(source.text)))
            values = values_by_offset(source, program.parameters, parameters)
            began = began or now()
            for statement in program.statements:
                with self._job(listener, began, values.values()) as job:
                    Interpreter(self.engine, self.defined, job, listener, source, values).run(statement)

    def run_many(self, source: Source, parameter_sets: Iterable[Parameters], listener: Listener) -> None:
        """Run a program once for each set of parameters."""
        with self.in_use(), suppress(Quit):
            sets, began = list(parameter_sets), now()
            # Repeated writes are all or nothing, unless they may fetch: that must not hold the lock or be undone.
            with self.engine.store.writing() if len(sets) > 1 and self._only_writes(source) else nullcontext():
                for parameters in sets:
                    self.run(source, parameters, listener, began)

    def check(self, source: Source) -> None:
        """Raise the first mistake of a program, as far as that can be seen without running any of it."""
        with self.in_use(), self._job(listener := Listener(), now(), ()) as job:
            program = parse_program(replace(source, text=checked_text(source.text)))
            interpreter = Interpreter(self.engine, self.defined, job, listener, source, {})
            for statement in program.statements:
                if not interpreter.check(statement):  # the next may need what this one makes
                    break

    def cancel(self) -> None:
        if cancellation := self._cancellation:
            cancellation.set()

    def stop_fetching(self) -> None:
        self._time_is_up.set()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Take this thread's turn on the store."""
        with self.lock:
            if self.is_closed:
                raise InterfaceError("the connection is closed")
            with self.engine.store.translating_errors(), nullcontext() if self._cancellation else self._cancellable():
                yield

    @contextmanager
    def _cancellable(self) -> Iterator[None]:
        """Let `cancel` stop a whole call: each of its jobs, and any wait for another process's write."""
        cancellation, self._time_is_up = threading.Event(), threading.Event()

        def check_cancelled() -> None:
            if cancellation.is_set():
                raise Cancelled

        store = self.engine.store
        outer, store.while_waiting, self._cancellation = store.while_waiting, check_cancelled, cancellation
        try:
            yield
        finally:
            store.while_waiting, self._cancellation = outer, None

    @contextmanager
    def _job(self, listener: Listener, began: int, written: Iterable[object]) -> Iterator[Job]:
        is_trusted = Permission.PRIVATE not in self.settings.denied
        hosts = WrittenHosts(partial(user_tables.written_hosts, self.engine.store), trusts_writer=is_trusted)
        hosts.add(written := list(written))
        policy = Policy(self.settings, began)
        self.keyring.begin()
        assert self._cancellation, "a job runs only while the session is in use"
        job = Job(
            policy,
            written_hosts=hosts,
            cancellation=self._cancellation,
            on_fetching=listener.fetching,
            on_status=listener.status,
            time_is_up=self._time_is_up,
            keyring=self.keyring,
        )
        job.typed_urls.add(written)
        store = self.engine.store
        outer, store.on_status = store.on_status, listener.status
        try:
            yield job
        finally:
            store.on_status = outer
            listener.finished(job)

    def _only_writes(self, source: Source) -> bool:
        words, catalog = tokenize(source.text), self.engine.catalog
        return keyword_at(words, 0) in ("INSERT", "REPLACE", "UPDATE", "DELETE") and not any(
            name in self.defined.functions or catalog.relation(name) or catalog.view("", name)
            for name in {word.value.lower() for word in words}
        )


def _as_table(answer: Any) -> tuple[Iterable[str], list[Row]]:
    """Return the columns and rows of an answer that is a table or a list of named tuples, else none."""
    if hasattr(answer, "columns"):
        return answer.columns, answer.rows
    columns = getattr(answer[0], "_fields", ()) if isinstance(answer, list) and answer else ()
    return columns, answer if columns else []
