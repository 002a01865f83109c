"""The commands that run SQL: `query`, `run` and the interactive shell."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from squeal.cli.command import Run, command
from squeal.cli.report import Report
from squeal.cli.terminal import COMPLETE, say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import Error, ProgrammingError
from squeal.language.files import decode_program
from squeal.version import __version__

Sql = Annotated[str, Arg("one or more statements; - reads them from standard input")]
Param = Annotated[Sequence[str], Arg("text for the next ? in the statement", "VALUE", short="-p")]
EXAMPLE = """Example: squeal query "SELECT anchor, dest_url FROM link WHERE source_url = 'example.org'" """


@command(epilog=EXAMPLE)
def query(run: Run, sql: Sql, param: Param = ()) -> int:
    """Answer SQL, fetching the pages that it needs."""
    sql = read_statements(sql)
    run.web.run(sql, run.report, param)
    return run.report.summarize()


@command()
def run_files(run: Run, files: Annotated[list[Path], Arg("later files see what earlier ones define")]) -> int:
    """Run Squeal programs."""
    for path in files:
        if not run.web.run(path, run.report):
            break
    return run.report.summarize()


@command()
def shell(run: Run) -> int:
    return run_shell(run.web, run.report)


def read_statements(sql: str) -> str:
    if sql == "-":
        sql = decode_program(sys.stdin.buffer.read(), "standard input")
    if not sql.strip(" \t\r\n;"):
        raise ProgrammingError("there is no statement to run")
    return sql


def run_shell(web: Connection, report: Report) -> int:
    if not sys.stdin.isatty():
        web.run(Path("-"), report)
        return report.summarize()
    from squeal.cli.editor import make_prompt

    prompt = make_prompt(web)
    say(f"Squeal {__version__} on {web.settings.store_path}")
    say("End a statement with ;   HELP lists the tables.   Ctrl-D quits.")
    while True:
        try:
            report.reset()
            text = prompt.prompt()
            report.reset()  # again, so that the time spent typing does not count
            if text.lstrip().startswith((".", "\\")):
                say("HELP lists the tables and statements, DESCRIBE shows a table's columns, and QUIT ends.")
                continue
            if not web.run(text, report):
                return COMPLETE
            if report.has_output:
                report.summarize()
        except EOFError:
            return COMPLETE
        except KeyboardInterrupt:
            say("cancelled" + f"; the {report.tally.fetched:,} pages fetched are kept" * bool(report.tally.fetched))
        except Error as error:
            say(f"error: {error}")
        except OSError as error:
            say(f"error: {error.filename}: {error.strerror}")
