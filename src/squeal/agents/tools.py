"""The tools. Each is a method of the connection, or an adapter where the tool differs from its method.

A tool's arguments come from its function's signature, and its description from the docstring.
"""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, NamedTuple

from squeal.agents.guide import EXAMPLES
from squeal.apps.check.records import LinkFinding
from squeal.connection import Connection
from squeal.connection.operation import Arg, Operation, Parameter, operation_of
from squeal.connection.schema import Schema
from squeal.crawl.scope import SCOPES
from squeal.errors import Mistake, ProgrammingError
from squeal.pages.policy import Policy
from squeal.permissions import Permission
from squeal.planner.tokens import quote_name, tokenize
from squeal.tasks.route import Route
from squeal.tasks.task import Task

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}

_MaxPages = Annotated[int, Arg("stop after this many pages of the site", least=1)]


class Tool(NamedTuple):
    description: str
    route: Route

    def offered(self, denied: Collection[Permission]) -> dict[str, Parameter]:
        """Return the parameters to list, which are those that would not be refused."""
        return {name: one for name, one in self.route.parameters.items() if set(one.arg.needs).isdisjoint(denied)}

    def task(self, arguments: Mapping[str, Any]) -> Task:
        """Return the task for a call. One text may stand for a list of them, as it may in Python."""
        lists = (name for name, parameter in self.route.parameters.items() if parameter.is_list)
        wrapped = {name: [arguments[name]] for name in lists if isinstance(arguments.get(name), str)}
        return self.route.task({**arguments, **wrapped})


def input_schema(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Return the JSON Schema of a tool's arguments."""
    return {
        "type": "object",
        "properties": {name: _schema_of(parameter) for name, parameter in parameters.items()},
        "required": [name for name, parameter in parameters.items() if parameter.is_required],
        "additionalProperties": False,
    }


def _schema_of(parameter: Parameter) -> dict[str, Any]:
    value = {"type": _JSON_TYPES[parameter.kind]}
    facts = {
        "description": parameter.arg.help or None,
        "enum": parameter.choices or None,
        "minimum": parameter.arg.least,
        "default": None if parameter.is_required or parameter.is_list else parameter.default,
    }
    known = {key: fact for key, fact in facts.items() if fact is not None}
    return ({"type": "array", "items": value} if parameter.is_list else value) | known


def description_of(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").split())


def _method(method: Callable[..., Any], advice: str) -> Tool:
    operation = operation_of(method)
    return Tool(f"{operation.summary} {advice}", Route.of(operation))


def _adapter(function: Callable[..., None]) -> Tool:
    return Tool(description_of(function), Route(function, Operation(function).parameters, fetches=True))


def query(task: Task, sql: Annotated[str, Arg("one statement, or several with semicolons between")]) -> None:
    """Run SQLite's SQL over the Web, fetching only the pages that it needs.

    The tables include page, link, article, section, element, record, table_row, entity, feed_entry and sitemap; call
    `schema` for their columns and for examples. Give a table's defining column a value, by =, IN or a join, and those
    pages are fetched: SELECT p.title FROM link l JOIN page p ON p.url = l.dest_url WHERE l.source_url = 'example.com'.
    Without one (LIKE gives none), it reads only the pages already stored. Temporary tables last from call to call.
    Name the columns that you need: page's text, markdown and contents are long.
    """
    if not sql.strip():
        raise ProgrammingError("sql is empty")
    try:
        task.web.run(sql, task)
    except ProgrammingError as error:
        if error.mistake is Mistake.UNKNOWN_COLUMN:
            named = {token.value.lower() for token in tokenize(sql)}
            listed = _columns_by_table(task.web.schema()).items()
            task.notices += [f"{table} has {columns}" for table, columns in listed if table.lower() in named]
        raise


def schema(task: Task, table: Annotated[str | None, Arg("explain each column of this table instead")] = None) -> None:
    """List the tables with their columns, the functions, and example queries.

    A column with * is a defining one: give it a value, and the rows are fetched. The examples' sites are made up.
    """
    if table is not None:
        task.web.run(f"DESCRIBE {quote_name(table)}", task)
        return
    columns = _columns_by_table(found := task.web.schema())
    relations = [(name, columns[name], meaning) for name, kind, meaning in found.tables if kind == "relation"]
    functions = [(usage, meaning) for kind, usage, meaning in task.web.execute("HELP") if kind == "function"]
    task.add("examples", ["purpose", "sql"], EXAMPLES.items())
    task.add("relations", ["name", "columns", "meaning"], relations)
    task.add(
        "tables", ["name", "columns"], [(name, columns[name]) for name, kind, _ in found.tables if kind == "table"]
    )
    task.add("functions", ["usage", "meaning"], functions)


def crawl(
    task: Task,
    url: Annotated[str, Arg("where to start")],
    scope: Annotated[str, Arg("stay in the URL's folder, on its host, or on its site", choices=SCOPES[:3])] = "dir",
    max_pages: _MaxPages = 80,  # what the default delay allows within the default deadline
) -> None:
    """Fetch and store the pages of a site or manual, so that `ask` and `query` can search them.

    It is polite, so expect about two pages a second. The same call again goes on from where it stopped.
    """
    summary = task.web.crawl(url, scope=scope, max_pages=_within_budget(task, max_pages), listener=task)
    counts = [*summary.verdicts.most_common(), *summary.skipped.most_common()]
    task.add("crawl", ["outcome", "pages", "example"], [(*row, summary.examples.get(row[0])) for row in counts])
    stopped = f"the crawl stopped because {summary.stopped}"
    if summary.waiting:
        task.partial_reasons.append(f"{stopped}, with {summary.waiting:,} URLs waiting; the same call goes on")
    else:
        task.notices.append(stopped)


def check(
    task: Task,
    url: Annotated[str, Arg("with http:// or https://; or a path, if the user has granted files")],
    fix: Annotated[bool, Arg("also look for the new address of each dead link; nothing is changed")] = False,
    max_pages: _MaxPages = 20,
) -> None:
    """Find the broken links on the pages under a URL's folder, including links to other sites and to fragments.

    Every link is fetched anew, which on a large site takes too long. Then `query` instead, which can be repeated until
    it is done: SELECT h.* FROM link l JOIN health h ON h.url = l.dest_url WHERE l.source_url = 'example.com'.
    """
    result = task.web.check(url, fix=fix, max_pages=_within_budget(task, max_pages), listener=task)
    task.add_records("checked", [result], ["pages", "files", "links", "skipped"])
    task.add("findings", LinkFinding._fields, result.findings)


def _columns_by_table(found: Schema) -> dict[str, str]:
    names = defaultdict(list)
    for column in found.columns:
        names[column.table].append(f"{column.column}*" if column.defining else column.column)
    return {entry.table: ", ".join(names[entry.table]) for entry in found.tables}


def _within_budget(task: Task, max_pages: int) -> int:
    if max_pages > (budget := Policy(task.web.settings).budget):
        raise ProgrammingError(f"max_pages can be {budget:,} at most; the user can raise that with --max-fetches")
    return max_pages


TOOLS = {
    "query": _adapter(query),
    "schema": _adapter(schema),
    "read": _method(
        Connection.read, "Give it a link from `ask` for the whole of that section. A long page comes in parts."
    ),
    "ask": _method(
        Connection.ask, "It fetches nothing, so `crawl` a site first. If no passage fits, try the site's own terms."
    ),
    "extract": _method(
        Connection.extract, "For products, search results, posts and the like. Try it with no selector."
    ),
    "crawl": _adapter(crawl),
    "check": _adapter(check),
}
