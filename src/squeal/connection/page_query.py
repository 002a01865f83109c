"""Run the query that lists the pages of an export, as a part of the export's own job."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from squeal.connection.session import Session
from squeal.engine.engine import Result
from squeal.errors import ProgrammingError
from squeal.language import syntax
from squeal.language.interpreter import Interpreter, Quit
from squeal.language.listener import Listener
from squeal.language.parameters import checked_text, values_by_offset
from squeal.language.parser import parse_program
from squeal.planner.tokens import tokenize
from squeal.relations.relation import Context

_WHOLE_URL = re.compile("https?://", re.IGNORECASE)
_FOR_ROWS = "for the rows themselves, use squeal query --format jsonl or --format markdown"


def list_pages(session: Session, context: Context, query: str) -> tuple[list[str], Context]:
    """Return the URLs that the query's last statement gives, and the context in which to get their pages."""
    source = syntax.Source(checked_text(query))
    program, answer = parse_program(source), _UrlColumn()
    values = values_by_offset(source, program.parameters, ())
    interpreter = Interpreter(session.engine, session.defined, context.job, answer, source, values)
    with suppress(Quit):
        for statement in program.statements:
            interpreter.run(statement)
            if answer.urls is not None and statement is not program.statements[-1]:
                raise ProgrammingError("the query goes on after its result; end it with the one SELECT of the pages")
    if answer.urls is None or not isinstance(statement, syntax.Sql):
        raise ProgrammingError("the query has no result to export; end it with a SELECT")
    job = interpreter.job  # with the settings that the query changed
    job.typed_urls.add(answer.urls)
    if answer.has_other_columns:
        job.notice(f"the query only chooses the pages, by its column url; {_FOR_ROWS}")
    stored_only = any(token.keyword == "MSELECT" for token in tokenize(statement.whole.text))
    return answer.urls, replace(context, job=job.using(stored_only=stored_only))


class _UrlColumn(Listener):
    def __init__(self) -> None:
        self.urls: list[str] | None = None
        self.has_other_columns = False

    def result(self, result: Result) -> None:
        if not (columns := [name.lower() for name in result.columns]):
            return
        if len(columns) > 1 and "url" not in columns:
            raise ProgrammingError(f"the query must give the pages in a column named url, or one column; {_FOR_ROWS}")
        place = columns.index("url") if "url" in columns else 0
        self.urls = [str(row[place]) for row in result.rows if row[place] is not None]
        self.has_other_columns = len(columns) > 1
        # Any word would pass for a host, and be looked up.
        if not columns[place].endswith("url") and not all(_WHOLE_URL.match(value) for value in self.urls):
            raise ProgrammingError(
                f"the query's column has values that do not start with http:// or https://; "
                f"if they are addresses, write AS url; {_FOR_ROWS}"
            )
