"""Escape values for each kind of output, so that text from a page is never obeyed as a command or as markup."""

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
# Controls other than tab and newline, line separators, bidi embeddings and isolates, and lone surrogates.
_UNSAFE_ON_TERMINAL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def plain(value: Value) -> str:
    if value is None:
        return ""
    return value.hex() if isinstance(value, bytes) else str(value)


def without_formula(value: Value) -> Value:
    """Guard against CSV injection: a spreadsheet takes text after an apostrophe as text."""
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value


def csv_cell(value: Value) -> str:
    text = plain(value)
    return _quoted(text) if _CSV_SPECIAL.search(text) else text


def tsv_cell(value: Value) -> str:
    text = plain(value).replace("\\", r"\\").replace("\t", r"\t").replace("\n", r"\n").replace("\r", r"\r")
    # A spreadsheet removes the quotes around a field, which could lay a formula bare.
    return _quoted(text) if text.startswith('"') else text


def markdown_cell(value: Value) -> str:
    text = " ".join(plain(value).splitlines())
    if _MARKUP.search(text):
        # Backslashes would become part of a bare URL's link.
        text = f"<{text}>" if _AUTOLINK.fullmatch(text) else _MARKUP.sub(_escaped_markup, text)
    return text.replace("|", r"\|")


def printable(text: str) -> str:
    r"""Spell out everything in `text` that a terminal would obey. Tabs and newlines stay.

    The spelling is JSON's, so JSON keeps its meaning.

    >>> print(printable("\x1b[2Jgone"))
    \u001b[2Jgone
    """
    if text.isprintable():
        return text
    return _UNSAFE_ON_TERMINAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


def legal_in_xml(text: str) -> str:
    """Replace the characters that XML has no way to write, not even as references."""
    return _NOT_XML.sub("\ufffd", text)


def annotation(level: str, message: str, **properties: object) -> str:
    """Return a workflow command, which GitHub Actions shows beside the line that it names."""
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return printable(f"::{level} {listed}::{message.translate(_IN_MESSAGE)}")


def _escaped_markup(match: re.Match[str]) -> str:
    # Only CommonMark honours a backslash before these two; entities work in every dialect.
    return {"<": "&lt;", "&": "&amp;"}.get(match[0]) or "\\" + match[0]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
