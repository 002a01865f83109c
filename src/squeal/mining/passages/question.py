"""A question, and the operators in it that limit which pages may answer."""

from __future__ import annotations

import re
from typing import NamedTuple

from squeal.errors import ProgrammingError

_OPERATOR = re.compile(r'(?<!\S)(site|folder):(?:"((?:[^"]|"")*)"|([^\s"]+))', re.IGNORECASE)
_NEGATED = re.compile(r"(?<!\S)-(site|folder):", re.IGNORECASE)


class Question(NamedTuple):
    """`str` writes a question as `parse` reads it.

    >>> Question.parse('leek soup site:a.test folder:"To cook"')
    Question(text='leek soup', sites=('a.test',), folders=('To cook',))
    """

    text: str
    sites: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()

    @classmethod
    def parse(cls, query: str) -> Question:
        if negated := _NEGATED.search(query):
            raise ProgrammingError(f"a question cannot leave out a {negated[1].lower()}; name those to ask instead")
        found = [(name.lower(), bare or quoted.replace('""', '"')) for name, quoted, bare in _OPERATOR.findall(query)]
        sites, folders = (tuple(value for name, value in found if name == one) for one in ("site", "folder"))
        return cls(" ".join(_OPERATOR.sub(" ", query).split()), sites, folders)

    def __str__(self) -> str:
        operators = [*(("site", site) for site in self.sites), *(("folder", folder) for folder in self.folders)]
        return " ".join([self.text, *(f"{name}:{_quoted(value)}" for name, value in operators)])


def _quoted(value: str) -> str:
    return value if re.fullmatch(r'[^\s"]+', value) else '"' + value.replace('"', '""') + '"'
