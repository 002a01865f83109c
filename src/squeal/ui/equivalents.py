"""The query that gives the rows of a finder, for "Show SQL". A finder that was given further options has none."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from squeal.apps.ask import ask_sql
from squeal.mining.passages.question import Question
from squeal.planner.tokens import quote_text


def equivalent_query(operation: str, arguments: Mapping[str, Any]) -> str | None:
    given = {name: value for name, value in arguments.items() if value}
    limit = given.pop("limit", None)
    match operation, given:
        case "ask", {"question": question}:
            return ask_sql(Question(question, tuple(given.get("site", ())), tuple(given.get("folder", ()))), limit or 5)
        case "similar", {"urls": [url], **options} if options.keys() <= {"method"}:
            return _ranked("rank, url, score, reason", "similar", {"seed_url": url, **options}, limit or 10)
        case "homepage", _ if "without" not in given:
            return _ranked("rank, url, score, reason", "homepage", given, None)
        case "moved", {"url": url, **options}:
            return _ranked("url, confidence, reason", "moved", {"old_url": url, **options}, None)
    return None


def _ranked(columns: str, relation: str, values: Mapping[str, str], limit: int | None) -> str:
    conditions = [f"{name} = {quote_text(value)}" for name, value in values.items()]
    conditions += [f"rank <= {limit}"] if limit else []
    return f"SELECT {columns} FROM {relation}\nWHERE {' AND '.join(conditions)} ORDER BY rank"
