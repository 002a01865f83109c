"""A tokenizer for SQL, with text edits that remember where each character of the user's text went."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<space>[\s\ufeff]+)
      | (?P<comment>(?:--|//)[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<blob>[xX]'[^']*')
      | (?P<string>'[^']*(?:''[^']*)*')
      | (?P<quoted>"[^"]*(?:""[^"]*)*"|`[^`]*(?:``[^`]*)*`|\[[^\]]*\])
      | (?P<number>0[xX][0-9a-fA-F_]+|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<parameter>\?[0-9]*|[:@$]\w+)
      | (?P<word>\#?(?:[\w$]|[^\x00-\x7f\s\ufeff])+)
      | (?P<symbol>\|\||->>?|[<>=!]=|<>|<<|>>|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str  # a group of _TOKEN
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def keyword(self) -> str:
        """Return the text in upper case, for comparing with keywords and symbols."""
        return self.text.upper()

    @property
    def value(self) -> str:
        """Return the text without its quotes."""
        if self.kind not in ("string", "quoted"):
            return self.text
        return self.text[1:-1].replace(self.text[-1] * 2, self.text[-1])


@lru_cache(maxsize=4)  # a statement passes a dozen steps that each read it, and few change it
def scan(text: str) -> tuple[Token, ...]:
    """Return every token, white space and comments included."""
    return tuple(Token(match.lastgroup or "", match[0], match.start()) for match in _TOKEN.finditer(text))


def tokenize(text: str) -> list[Token]:
    return [token for token in scan(text) if token.kind not in ("space", "comment")]


def closing_bracket(tokens: Sequence[Token], opening: int) -> int:
    """Return the index of the bracket that closes the one at `opening`, or of the last token if none does."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[index].text, 0)
        if depth == 0:
            return index
    return len(tokens) - 1


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edited:
    """A text after some edits, which remembers where each of its characters came from."""

    text: str
    edits: tuple[Edit, ...]

    @classmethod
    def apply(cls, original: str, edits: Iterable[Edit]) -> Edited:
        ordered = tuple(sorted(edits, key=lambda edit: (edit.start, edit.end)))
        pieces, position = [], 0
        for edit in ordered:
            pieces += [original[position : edit.start], edit.text]
            position = edit.end
        return cls("".join(pieces) + original[position:], ordered)

    def original_offset(self, offset: int) -> int:
        growth = 0
        for edit in self.edits:
            if offset < edit.start + growth + len(edit.text):
                return min(offset - growth, edit.start)
            growth += len(edit.text) - (edit.end - edit.start)
        return offset - growth


def parameter_numbers(tokens: Iterable[Token]) -> dict[Token, int]:
    """Return the number that SQLite gives each parameter."""
    numbers: dict[Token, int] = {}
    named: dict[str, int] = {}
    highest = 0
    for token in tokens:
        if token.kind != "parameter":
            continue
        if token.text == "?":
            numbers[token] = highest + 1
        elif token.text.startswith("?"):
            numbers[token] = int(token.text[1:])
        else:
            numbers[token] = named.setdefault(token.text, highest + 1)
        highest = max(highest, numbers[token])
    return numbers
