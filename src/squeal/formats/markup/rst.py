"""Links in reStructuredText."""

from __future__ import annotations

import re
from collections.abc import Iterator

from squeal.document.occurrences import Lines, Scan
from squeal.formats.markup.plain import BARE_URL, blanked

_CODE_DIRECTIVE = re.compile(r"\.\. +(?:code|code-block|sourcecode|doctest|testcode|testoutput|math)::")
_COMMENT = re.compile(r"\.\.(?: +(?![_\[| ]|[\w:+.-]+::)|$)")
_LINK = re.compile(
    r"``.+?``"
    r"|`(?P<words>[^`<]*+)<(?P<embedded>[^`<>]++)>`_|`[^`]*+`"
    r"|(?:\.\. +_(?:`[^`]*+`|[^:\n]{1,200}+):|(?<!\S)__(?= +http)|\.\. +(?:\|[^|\n]++\| +)?(?:image|figure)::|:target:)"
    r"[ \t]++(?P<target>[^\s`]++)"
    rf"|(?P<bare>{BARE_URL})",
    re.DOTALL,
)


def scan_rst(text: str) -> Scan:
    lines, links = Lines(text), []
    for found in _LINK.finditer("".join(_without_code(text))):
        group = found.lastgroup
        if group == "bare":
            links.append(lines.occurrence(found[0], found.span(), "bare"))
        elif group and not found[group].endswith(("_", ".*")):  # another target's name; an image of any type
            reference = re.sub(r"\\(.)|\s+", r"\1", found[group])
            links.append(lines.occurrence(reference, found.span(group), "rst", (found["words"] or "").strip()))
    return Scan(links)


def _without_code(text: str) -> Iterator[str]:
    """The lines, with literal blocks, doctests and comments blanked."""
    deeper_than: int | None = None
    in_doctest = False
    for line in text.splitlines(keepends=True):
        words = line.strip()
        indent = len(line) - len(line.lstrip())
        in_doctest = bool(words) and (in_doctest or words.startswith(">>>"))
        if in_doctest or not words or (deeper_than is not None and indent > deeper_than):
            yield blanked(line)
        elif _CODE_DIRECTIVE.match(words) or _COMMENT.match(words):
            deeper_than = indent
            yield blanked(line)
        else:
            deeper_than = indent if words.endswith("::") and not words.startswith("..") else None
            yield line
