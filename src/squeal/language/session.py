"""A connection's statements, one job each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from squeal.engine.engine import Engine
from squeal.language.definitions import Definitions
from squeal.language.interpreter import Interpreter
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters, checked_text, values_by_offset
from squeal.language.parser import parse_program
from squeal.language.syntax import Source
from squeal.pages.job import Job, hosts_written_in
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
                job.trust(lambda: hosts_written_in(values.values()))
                Interpreter(self.engine, self.defined, job, listener, source, values).run(statement)

    @contextmanager
    def new_job(self, listener: Listener, began: int) -> Iterator[Job]:
        self.job = job = Job(self.defined.settings, began, on_fetching=listener.fetching)
        try:
            yield job
        finally:
            self.job = None
            listener.finished(job)
