"""Find the links in plain text and in reStructuredText."""

from __future__ import annotations

import re
from collections.abc import Iterator

from squeal.document.occurrences import Lines, Scan

# Brackets belong to a URL only in pairs, and punctuation at its end belongs to the sentence.
_CHARACTER = r"""[^\s<>"`()\[\]\\|\x00-\x1f\u200b\u2013\u2014\u2018-\u201f\u2026«»\u3000-\u303f\uff01-\uff1f]"""
_BRACKETED = rf"\((?:{_CHARACTER}|\({_CHARACTER}*+\))*+\)|\[{_CHARACTER}*+\]"
BARE_URL = rf"(?<![A-Za-z0-9])(?i:https?)://(?=[\w\[])(?:{_CHARACTER}|{_BRACKETED})+(?<![.,;:!?'*~])"

_RST_CODE = re.compile(r"\.\. +(?:code|code-block|sourcecode|doctest|testcode|testoutput|math)::")
_RST_COMMENT = re.compile(r"\.\.(?: +(?![_\[| ]|[\w:+.-]+::)|$)")
_RST_LINK = re.compile(
    r"``.+?``"
    r"|`(?P<words>[^`<]*+)<(?P<embedded>[^`<>]++)>`_|`[^`]*+`"
    r"|(?:\.\. +_(?:`[^`]*+`|[^:\n]{1,200}+):|(?<!\S)__(?= +http)|\.\. +(?:\|[^|\n]++\| +)?(?:image|figure)::|:target:)"
    r"[ \t]++(?P<target>[^\s`]++)"
    rf"|(?P<bare>{BARE_URL})",
    re.DOTALL,
)


def scan_plain(text: str) -> Scan:
    lines = Lines(text)
    return Scan([lines.occurrence(url[0], url.span(), "bare") for url in re.finditer(BARE_URL, text)])


def blanked(text: str) -> str:
    """Put spaces in place of all but the line ends, so that offsets stay true."""
    return re.sub(r"[^\r\n]", " ", text)


def scan_rst(text: str) -> Scan:
    lines, links = Lines(text), []
    for found in _RST_LINK.finditer("".join(_without_code(text))):
        group = found.lastgroup
        if group == "bare":
            links.append(lines.occurrence(found[0], found.span(), "bare"))
        elif group and not found[group].endswith(("_", ".*")):  # another target's name; an image of any type
            reference = re.sub(r"\\(.)|\s+", r"\1", found[group])
            links.append(lines.occurrence(reference, found.span(group), "rst", (found["words"] or "").strip()))
    return Scan(links)


def _without_code(text: str) -> Iterator[str]:
    """Yield the lines, with literal blocks, doctests and comments blanked."""
    deeper_than: int | None = None
    in_doctest = False
    for line in text.splitlines(keepends=True):
        words = line.strip()
        indent = len(line) - len(line.lstrip())
        in_doctest = bool(words) and (in_doctest or words.startswith(">>>"))
        if in_doctest or not words or (deeper_than is not None and indent > deeper_than):
            yield blanked(line)
        elif _RST_CODE.match(words) or _RST_COMMENT.match(words):
            deeper_than = indent
            yield blanked(line)
        else:
            deeper_than = indent if words.endswith("::") and not words.startswith("..") else None
            yield line
