"""`squeal learn`."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Annotated

from squeal.apps.learn import number_calls
from squeal.cli.command import Run, command
from squeal.cli.extracting import Sql, show
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import ProgrammingError

_FIELD = re.compile(r"([^=/?]+)=(.*)", re.DOTALL).fullmatch  # a URL has a / or a ? before any =

_EPILOG = """Repeat a field to make it a list, or give a JSON array. Another URL starts another example, in which
`field=` says that the page lacks the field."""


@command(Connection.learn, without=["examples"], epilog=_EPILOG)
def learn(
    run: Run,
    name: Annotated[str, Arg("the view to make")],
    url: Annotated[str, Arg("an example page")],
    values: Annotated[list[str], Arg("what the view should give for that page", "FIELD=VALUE")],
    partial: Annotated[bool, Arg("make a field null if it cannot be learned, instead of failing")] = False,
    sql: Sql = False,
    save: Annotated[str | None, Arg("give the view this name too", "NAME")] = None,
) -> int:
    """Make a view that reads the same fields from a site's other pages as you give for an example."""
    examples = _examples([url, *values])
    for view in dict.fromkeys([name, save or name]):
        learned = run.call(run.web.learn, name=view, examples=examples)
    calls = ", ".join(number_calls(learned))
    advice = f"; it gives text, so to compare or sort write {calls}" if calls else ""
    run.report.tell(f"made the view {name}{advice}")
    return show(run, learned, sql)


def _examples(words: Sequence[str]) -> list[dict[str, object]]:
    pages: list[tuple[str, dict[str, list[str]]]] = []
    for word in words:
        if not (field := _FIELD(word)):
            pages.append((word, {}))
        elif not pages:
            raise ProgrammingError(f"give the view's name and the example's URL before {word!r}")
        elif field[1] == "url":
            raise ProgrammingError("the field 'url' has the name of another column")
        else:
            pages[-1][1].setdefault(field[1], []).append(field[2])
    for url, fields in pages:
        if not fields:
            raise ProgrammingError(f"{url!r} is neither FIELD=VALUE nor a URL before one; quote a value with spaces")
    return [{"url": url} | {name: _value(texts) for name, texts in fields.items()} for url, fields in pages]


def _value(texts: list[str]) -> object:
    if len(texts) > 1:
        return texts
    try:
        # Numbers stay as they were typed: 4.50 keeps its zero.
        return json.loads(texts[0], parse_int=str, parse_float=str) if texts[0].startswith("[") else texts[0]
    except ValueError:
        return texts[0]
