"""Read the literals of a JavaScript or TypeScript configuration file, without running it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

SPREAD = "..."  # the key under which an object keeps a spread whose contents are not known

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
    |"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|\$\{(?:[^{}]|\{[^{}]*+\})*+\}|[^`\\])*+`
    |(?<![\w)\]<])(?<![\w)\]]\s)/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n\[])++/  # a regular expression
    |\.\.\.|[\w$]+(?:\.[\w$]+)*|=>|\?\?|\|\||[=!]==?|\S""",
    re.DOTALL | re.VERBOSE,
)
_KEYWORDS = {"true": True, "false": False, "null": None, "undefined": None}
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_ENDS_A_VALUE = (",", ";", *_CLOSING, "const", "let", "var", "export", "import", "function", "module.exports")
_MAX_DEPTH = 60


@dataclass(frozen=True)
class Computed:
    """A value that only running the code would give."""

    code: str


class Script:
    """A source file, whose values are dicts, lists, strings, integers, booleans, None and `Computed`."""

    def __init__(self, text: str) -> None:
        self._tokens = [found[0] for found in _TOKEN.finditer(text) if not found["comment"]]
        self._closers: dict[int, int] = {}
        self._declared: dict[str, int] = {}
        self._constants: dict[str, Any] = {}
        openers = []
        for index, token in enumerate(self._tokens):
            if token in _OPENING:
                openers.append(index)
            elif token in _CLOSING and openers:
                self._closers[openers.pop()] = index
            elif token == "const" and "=" in (ahead := self._tokens[index : index + 12]):
                self._declared.setdefault(ahead[1], index + ahead.index("=") + 1)

    def objects_with(self, key: str) -> Iterator[dict[str, Any]]:
        """Yield the object literals that have `key`, wherever they are, outer ones first."""
        for start, end in sorted(self._closers.items()):
            if self._tokens[start] == "{" and any(self._key(at) == key for at, _ in self._items(start + 1, end)):
                yield self._object(start + 1, end, 0)

    def _key(self, index: int) -> str:
        return self._tokens[index].strip("\"'")

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        """Yield the positions of the tokens that no bracket encloses."""
        while start < end:
            yield start
            start = self._closers.get(start, start) + 1

    def _items(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for comma in (*(at for at in self._outermost(start, end) if self._tokens[at] == ","), end):
            if comma > start:
                yield start, comma
            start = comma + 1

    def _value(self, start: int, end: int, depth: int) -> Any:
        tokens = self._tokens
        outermost = list(self._outermost(start, end))
        words = [tokens[at] for at in outermost]
        if depth < _MAX_DEPTH:
            match words:
                case [_, "as" | "satisfies", *_]:
                    return self._value(start, outermost[1], depth + 1)
                case [name, "||" | "??", _] if name.startswith("process.env."):
                    return self._value(outermost[2], end, depth + 1)
                case ["require.resolve" | "require", "("] | ["("]:
                    return self._value(outermost[-1] + 1, end - 1, depth + 1)
                case ["path.resolve" | "path.join", "("] if tokens[start + 2 : start + 4] == ["__dirname", ","]:
                    parts = self._array(start + 4, end - 1, depth + 1)
                    if all(isinstance(part, str) for part in parts):
                        return "/".join(parts)
                case ["{"]:
                    return self._object(start + 1, end - 1, depth + 1)
                case ["["] | ["[", ".", "filter", "("]:
                    return self._array(start + 1, self._closers.get(start, end), depth + 1)
                case [word]:
                    return self._word(word, depth + 1)
        return Computed(" ".join(tokens[start:end]))

    def _word(self, word: str, depth: int) -> Any:
        if word[0] in "\"'`" and not (word[0] == "`" and "${" in word):
            return re.sub(r"\\(.)", r"\1", word[1:-1])
        if word in _KEYWORDS:
            return _KEYWORDS[word]
        if re.fullmatch(r"[0-9]{1,18}", word):
            return int(word)
        if word in self._declared and word not in self._constants:
            self._constants[word] = Computed(word)  # for one that is defined by itself
            start, last = self._declared[word], len(self._tokens)
            end = next((at for at in self._outermost(start, last) if self._tokens[at] in _ENDS_A_VALUE), last)
            self._constants[word] = self._value(start, end, depth)
        return self._constants.get(word, Computed(word))

    def _array(self, start: int, end: int, depth: int) -> list[Any]:
        values: list[Any] = []
        for first, last in self._items(start, end):
            is_spread = self._tokens[first] == SPREAD
            value = self._value(first + is_spread, last, depth)
            values += value if is_spread and isinstance(value, list) else [value]
        return values

    def _object(self, start: int, end: int, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for first, last in self._items(start, end):
            first += self._tokens[first] == "async" and first + 1 < last
            key = self._key(first)
            if key == SPREAD:
                value = self._value(first + 1, last, depth)
                members |= value if isinstance(value, dict) else {SPREAD: value}
            elif first + 1 < last and self._tokens[first + 1] == ":":
                members[key] = self._value(first + 2, last, depth)
            else:  # a shorthand, a method or a computed key
                members[key] = self._value(first, last, depth)
        return members
