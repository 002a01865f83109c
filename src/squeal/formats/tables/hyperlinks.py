"""The targets of a worksheet's links, which openpyxl's streaming reader does not give."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

_TERM = r'(?:"(?:[^"]|"")*+"|\$?[A-Z]{1,3}\$?\d{1,7})'
_JOINED = rf"\s*{_TERM}(?:\s*&\s*{_TERM})*\s*"
_HYPERLINK = re.compile(rf"=\s*HYPERLINK\(({_JOINED})(?:[,;]({_JOINED})|[,;].*)?\)", re.IGNORECASE | re.DOTALL)


def attached_links(archive: ZipFile, sheet_path: str) -> Iterator[tuple[str, str]]:
    """Each link that leads out of the workbook, as (cell or range, target)."""
    folder, name = posixpath.split(sheet_path)
    relations_path = f"{folder}/_rels/{name}.rels"
    if relations_path not in archive.namelist():
        return
    targets = {
        relation.get("Id"): relation.get("Target", "")
        for relation in ElementTree.fromstring(archive.read(relations_path))
        if relation.get("Type", "").endswith("/hyperlink")
    }
    if not targets:
        return
    with archive.open(sheet_path) as source:
        for _, element in ElementTree.iterparse(source):
            if element.tag.endswith("}hyperlink"):
                key = next((value for name, value in element.items() if name.endswith("}id")), None)
                if target := targets.get(key):
                    # Excel keeps a URL's fragment apart from the rest.
                    fragment = element.get("location")
                    yield element.attrib["ref"], f"{target}#{fragment}" if fragment else target
            element.clear()


def formula_link(formula: str, text_at: Callable[[str], str]) -> tuple[str, str] | None:
    """The target and label of a HYPERLINK() whose arguments are strings and cells joined by &."""
    match = _HYPERLINK.fullmatch(formula)
    if not match:
        return None

    def evaluate(joined: str | None) -> str:
        terms = re.findall(_TERM, joined or "", re.IGNORECASE)
        return "".join(term[1:-1].replace('""', '"') if term[0] == '"' else text_at(term) for term in terms)

    return evaluate(match[1]), evaluate(match[2])
