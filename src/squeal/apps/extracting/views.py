"""Run a query that a command has written, or keep it as a view."""

from __future__ import annotations

from squeal.apps.extracting import Extracted
from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.pages.job import Job
from squeal.planner.tokens import quote_name


def run_query(engine: Engine, job: Job, sql: str) -> Extracted:
    """Run a query as part of `job`, so that a page which the job has read is not requested again."""
    with engine.run(job, sql) as result:
        return Extracted(list(result.columns), list(result.rows), sql)


def require_relations(engine: Engine, *names: str) -> None:
    """Refuse to write a query of these relations if one of the user's own tables would answer it instead."""
    for name in names:
        if engine.catalog.relation(name) is None:
            raise ProgrammingError(f"your own {name} hides the built-in table that this needs; rename it, or use --db")


def save_view(engine: Engine, job: Job, name: str, sql: str, replace: bool = False) -> None:
    """Keep a query as a view. Another view of that name, which the user may have edited, stays unless `replace`."""
    definition = f"CREATE VIEW {quote_name(name)} AS\n{sql}"
    existing = engine.catalog.view("main", name)
    if not name.strip():
        raise ProgrammingError("a view needs a name")
    if engine.catalog.relation(name.lower()) or (engine.catalog.has("", name) and not existing):
        raise ProgrammingError(f"{name} is the name of a table; choose another for the view")
    if existing and existing != definition and not replace:
        raise ProgrammingError(f"view {name} already exists; DROP VIEW {name} would remove it")
    with engine.store.writing():  # so that a bad definition brings the old view back
        if existing:
            run_query(engine, job, f"DROP VIEW main.{quote_name(name)}")
        run_query(engine, job, definition)
