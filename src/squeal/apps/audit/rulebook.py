"""The rules of an audit: SQL files, Squeal's own and the user's, whose first comments say what they find."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from squeal.apps.audit.records import SEVERITIES, AuditRule
from squeal.errors import DataError, ProgrammingError, one_of
from squeal.formats.files import errors_naming
from squeal.language.files import read_program
from squeal.planner.tokens import Edit, Edited, quote_text, tokenize

_BUILT_IN = Path(__file__).with_name("rules")
_SETTING = re.compile(r"(severity|needs)\s*:\s*(.*)", re.IGNORECASE)
_WHOLE_SITE = "whole site"


def chosen_rules(folders: Iterable[Path], only: Collection[str], skip: Collection[str]) -> list[AuditRule]:
    """Return the rules to run, the gravest first. A file in a folder replaces an earlier one of the same name."""
    files = {file.stem: file for folder in (_BUILT_IN, *folders) for file in _files_in(folder)}
    wanted, unwanted = ({one_of("rule", name, sorted(files)) for name in _names(given)} for given in (only, skip))
    rules = [_read(files[name]) for name in (wanted or files.keys()) - unwanted]
    if not rules:
        raise ProgrammingError("every rule is turned off")
    return sorted(rules, key=lambda rule: (SEVERITIES.index(rule.severity), rule.name))


def copy_rules(rules: Sequence[AuditRule], folder: Path) -> list[AuditRule]:
    """Write the rules into a folder, and return those written. A file that is there may have been edited, so stays."""
    with errors_naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        absent = [rule for rule in rules if not (folder / f"{rule.name}.sql").exists()]
        for rule in absent:
            (folder / f"{rule.name}.sql").write_text(rule.sql, encoding="utf-8")
    return absent


def query_of(rule: AuditRule, site: str | None) -> str:
    """Return a rule's text with the site, if one is given, in place of `:site`, and with no closing semicolon."""
    tokens = tokenize(rule.sql)
    edits = [Edit(token.start, token.end, quote_text(site)) for token in tokens if site and token.text == ":site"]
    edits += [Edit(token.start, token.end, "") for token in tokens[-1:] if token.text == ";"]
    return Edited.apply(rule.sql, edits).text.rstrip()


def relations_of(rule: AuditRule) -> set[str]:
    """Return the names that a built-in rule reads from. A rule of the user's gives none: it may mean their tables."""
    if rule not in _built_in_rules():
        return set()
    return {name.value for word, name in pairwise(tokenize(rule.sql)) if word.keyword in ("FROM", "JOIN")}


@cache
def _built_in_rules() -> list[AuditRule]:
    return [_read(file) for file in _files_in(_BUILT_IN)]


def _names(given: Iterable[str]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",")]


def _files_in(folder: Path) -> list[Path]:
    with errors_naming(folder):
        listed = [folder] if folder.is_file() else sorted(folder.iterdir())
    files = [path for path in listed if path.suffix.lower() == ".sql" and not path.name.startswith(".")]
    if not files:
        raise DataError(f"{folder} holds no rule: a rule is a file whose name ends in .sql")
    return files


def _read(file: Path) -> AuditRule:
    sql = read_program(file).text
    tokens = tokenize(sql)
    if not tokens or tokens[0].keyword not in ("SELECT", "WITH") or any(token.text == ";" for token in tokens[:-1]):
        raise DataError(f"{file}: a rule is one SELECT statement")
    if others := [token.text for token in tokens if token.kind == "parameter" and token.text != ":site"]:
        raise DataError(f"{file}: a rule's only parameter is :site, not {others[0]}")
    comments = [line.strip() for line in re.findall(r"--(.*)", sql[: tokens[0].start])]
    settings = {found[1].lower(): found[2].lower() for found in map(_SETTING.fullmatch, comments) if found}
    if (severity := settings.get("severity", "warning")) not in SEVERITIES:
        raise DataError(f"{file}: the severity is error, warning or notice, not {severity!r}")
    if settings.get("needs", _WHOLE_SITE) != _WHOLE_SITE:
        raise DataError(f"{file}: all that a rule can need is {_WHOLE_SITE!r}, not {settings['needs']!r}")
    meaning = " ".join(line for line in comments if line and not _SETTING.fullmatch(line))
    return AuditRule(file.stem, severity, meaning, "needs" in settings, sql)
