"""The presenter for `audit`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated

from squeal.apps.audit.records import SEVERITIES, Audit
from squeal.apps.audit.rulebook import copy_rules as copy_into
from squeal.apps.audit.rulebook import query_of
from squeal.cli.command import Run, command
from squeal.cli.terminal import COMPLETE, say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import ProgrammingError
from squeal.urls import web_url
from squeal.wording import counted

_INSTEAD = "instead of auditing"
_FAIL_ON = Arg("exit with 1 if a finding is this grave or graver", choices=(*SEVERITIES, "never"))


@command(Connection.audit)
def audit(
    run: Run,
    url: Annotated[str | None, Arg("the start page", positional=True)] = None,
    fail_on: Annotated[str, _FAIL_ON] = "error",
    list_rules: Annotated[bool, Arg("list the rules", group=_INSTEAD)] = False,
    sql: Annotated[bool, Arg("print their SQL; with --only, that of one", group=_INSTEAD)] = False,
    copy_rules: Annotated[Path | None, Arg("copy them there, to be edited", "FOLDER", group=_INSTEAD)] = None,
) -> int:
    if list_rules or sql or copy_rules:
        _show_rules(run, url, sql, copy_rules)
        return COMPLETE
    if url is None:
        raise ProgrammingError("give the URL of the site to audit, or --list-rules")
    result = run.call(run.web.audit)
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on in SEVERITIES else ()
    run.report.has_faults = any(result.severities[severity] for severity in failing)
    run.report.table(result.columns, result.rows)
    for rule, number in Counter(finding.rule for finding in result.findings).items():
        run.report.tell(f"{number:>9,} {rule}")
    run.report.tell(f"{_summary(result)}; {run.report.tally.fetched:,} fetched, {run.report.elapsed}")
    return run.report.exit_status


def _show_rules(run: Run, url: str | None, as_sql: bool, folder: Path | None) -> None:
    rules = Connection.audit_rules(run.values["rules"], only=run.values["only"], skip=run.values["skip"])
    if folder:
        copied = len(copy_into(rules, folder))
        kept = f", and {len(rules) - copied:,} there already left alone" * (copied < len(rules))
        say(f"{counted(copied, 'rule')} copied{kept}; use them with --rules {folder}")
    elif as_sql:
        print("\n\n".join(f"-- {rule.name}\n{query_of(rule, url and web_url(url))}\n;" for rule in rules))
    else:
        run.report.table(["rule", "severity", "meaning"], [(rule.name, rule.severity, rule.meaning) for rule in rules])


def _summary(result: Audit) -> str:
    counts = result.severities
    found = ", ".join(counted(counts[severity], severity) for severity in SEVERITIES) if counts else "no fault found"
    new = sum(finding.change == "new" for finding in result.findings)
    changes = f" ({new:,} new and {len(result.fixed):,} fixed since the last audit)" if result.history else ""
    return f"{counted(result.pages, 'page')}, {counted(len(result.rules), 'rule')}: {found}{changes}"
