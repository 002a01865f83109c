"""A connection's statements, one job each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from squeal.engine.engine import Engine
from squeal.language.definitions import Definitions
from squeal.language.interpreter import Interpreter
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters, checked_text, values_by_offset
from squeal.language.parser import parse_program
from squeal.language.phrases import keyword_at
from squeal.language.syntax import Source
from squeal.pages.job import Job
from squeal.pages.trust import hosts_written_in
from squeal.planner.tokens import tokenize
from squeal.settings import Settings
from squeal.store.database import now


class Session:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.engine = engine
        self.defined = Definitions(settings)
        self.job: Job | None = None

    def run(self, source: Source, parameters: Parameters, listener: Listener, began: int | None = None) -> None:
        """Each top-level statement is a job, with a budget of its own."""
        program = parse_program(replace(source, text=checked_text(source.text)))
        values = values_by_offset(source, program.parameters, parameters)
        began = began or now()
        for statement in program.statements:
            with self.new_job(listener, began) as job:
                job.written_hosts.add(lambda: hosts_written_in(values.values()))
                Interpreter(self.engine, self.defined, job, listener, source, values).run(statement)

    def run_many(self, source: Source, parameter_sets: Iterable[Parameters], listener: Listener) -> None:
        """Repeated writes are all or nothing, unless they may fetch: that must not hold the lock or be undone."""
        sets, words, began = list(parameter_sets), tokenize(source.text), now()
        is_write = len(sets) > 1 and keyword_at(words, 0) in ("INSERT", "REPLACE", "UPDATE", "DELETE")
        catalog = self.engine.catalog
        names = {word.value.lower() for word in words} if is_write else set()
        may_fetch = any(
            name in self.defined.functions or catalog.relation(name) or catalog.view("", name) for name in names
        )
        with self.engine.store.writing() if is_write and not may_fetch else nullcontext():
            for parameters in sets:
                self.run(source, parameters, listener, began)

    @contextmanager
    def new_job(self, listener: Listener, began: int) -> Iterator[Job]:
        self.job = job = Job(self.defined.settings, began, on_fetching=listener.fetching, on_status=listener.status)
        try:
            yield job
        finally:
            self.job = None
            listener.finished(job)
