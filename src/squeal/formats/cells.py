"""One result value, spelled for each output format so that text stays text."""

from __future__ import annotations

import re

Value = int | float | str | bytes | None

_FORMULA = re.compile(r"(?![+-](?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?\Z)[=+\-@\t\r]", re.ASCII)
_CSV_SPECIAL = re.compile(r'[",\r\n]')
_MARKUP = re.compile(
    r"""[\\`*\[\]<]
    | &(?=\#?\w+;)                  # an entity, but not a query string
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore inside a word marks nothing
    | (?<!/)~ | ~(?![^\W_])         # nor does the tilde of /~name
    """,
    re.VERBOSE,
)
_AUTOLINK = re.compile(r"https?://[^\s<>\\\x00-\x1f\x7f]+")


def plain(value: Value) -> str:
    if value is None:
        return ""
    return value.hex() if isinstance(value, bytes) else str(value)


def csv_cell(value: Value) -> str:
    text = _defused(value)
    return _quoted(text) if _CSV_SPECIAL.search(text) else text


def tsv_cell(value: Value) -> str:
    text = _defused(value).replace("\\", r"\\").replace("\t", r"\t").replace("\n", r"\n").replace("\r", r"\r")
    # A spreadsheet removes the quotes around a field, which could lay a formula bare.
    return _quoted(text) if text.startswith('"') else text


def markdown_cell(value: Value) -> str:
    text = " ".join(plain(value).splitlines())
    if _MARKUP.search(text):
        # Backslashes would become part of a bare URL's link.
        text = f"<{text}>" if _AUTOLINK.fullmatch(text) else _MARKUP.sub(_escaped_markup, text)
    return text.replace("|", r"\|")


def _escaped_markup(match: re.Match[str]) -> str:
    # Only CommonMark honours a backslash before these two; entities work in every dialect.
    return {"<": "&lt;", "&": "&amp;"}.get(match[0]) or "\\" + match[0]


def _defused(value: Value) -> str:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return plain(value)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
