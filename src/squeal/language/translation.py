"""Assemble the SQL that SQLite runs, and keep a source map, so that an error points into the user's program."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from squeal.errors import Place, ProgrammingError
from squeal.language import desugaring
from squeal.language.phrases import calls, unnamed_result_columns
from squeal.language.syntax import DefFunc, Snippet
from squeal.language.variables import variable_uses
from squeal.planner.tokens import Edit, Edited, quote_name, tokenize

_MAX_EXPANSION = 2_000_000  # characters; functions that each call the last one twice double at each step
_MAX_CALL_DEPTH = 30

Parts = list[Snippet | str]  # pieces of the program, and the SQL that goes between them


def joined(separator: str, items: Iterable[Parts]) -> Parts:
    return [part for item in items for part in (separator, *item)][1:]


@dataclass
class Translation:
    """One statement on its way from the program's text to SQLite's SQL."""

    parts: Parts
    sql: str = field(init=False)
    values: list[object] = field(default_factory=list)  # one for each `?`, after `bind`
    _history: list[Edited] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.sql = "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def edit(self, edits: Iterable[Edit]) -> None:
        edited = Edited.apply(self.sql, edits)
        if edited.edits:
            self._history.append(edited)
            self.sql = edited.text

    def desugar(self, functions: Mapping[str, DefFunc], variables: Iterable[str], by_value: bool) -> None:
        self.edit(desugaring.blank_out(self.sql))
        self.edit(_keep_column_names(self.sql, {*functions, *variables, "convert", "+"}))
        self.edit(desugaring.quote_names(self.sql))
        self.edit(desugaring.join_strings(self.sql, by_value))
        for depth in range(_MAX_CALL_DEPTH + 1):
            if not (edits := list(_expand_calls(self.sql, functions))):
                break
            if depth == _MAX_CALL_DEPTH or len(self.sql) > _MAX_EXPANSION:
                message = "these functions call each other too deeply; only a procedure may recurse"
                raise ProgrammingError(message, Place(self.sql, edits[0].start))
            self.edit(edits)
        self.edit(desugaring.lock_at_begin(self.sql))
        self.edit(desugaring.convert_to_cast(self.sql))

    def bind(self, variables: Mapping[str, object], parameter_at: Callable[[Place], object]) -> set[str]:
        """Turn every variable and parameter into `?`, and return the variables that were used."""
        tokens = tokenize(self.sql)
        uses = variable_uses(self.sql, tokens, variables)
        slots = sorted([*uses, *(token for token in tokens if token.kind == "parameter")], key=lambda t: t.start)
        self.values = [
            variables[token.text.lower()] if token.kind == "word" else parameter_at(self.place(token.start))
            for token in slots
        ]
        self.edit(Edit(token.start, token.end, "?") for token in slots if token.text != "?")
        return {token.text.lower() for token in uses}

    def place(self, offset: int) -> Place:
        """Return where a character of `sql` stands in the program."""
        for edited in reversed(self._history):
            offset = edited.original_offset(offset)
        nearest = next(part for part in self.parts if isinstance(part, Snippet)).place
        for part in self.parts:
            if isinstance(part, str):
                offset -= len(part)
                continue
            if offset < 0:
                break
            nearest = part.source.place(min(part.start + offset, part.end))
            offset -= len(part.text)
        return nearest


def _keep_column_names(sql: str, rewritten: set[str]) -> Iterator[Edit]:
    """Name each result column that will be rewritten after the user's text, as SQLite would have."""
    tokens = tokenize(sql)
    for first, end in unnamed_result_columns(tokens):
        if any(token.text.lower() in rewritten for token in tokens[first:end]):
            after = tokens[end - 1].end
            yield Edit(after, after, f" AS {quote_name(sql[tokens[first].start : after])}")


def _expand_calls(sql: str, functions: Mapping[str, DefFunc]) -> Iterator[Edit]:
    """Inline the outermost calls of DEFFUNC functions, so that the planner sees what they read."""
    tokens, done_until = tokenize(sql) if functions else [], 0
    for name, spans, last in calls(tokens, [name.upper() for name in functions]):
        if name < done_until:
            continue
        done_until, function = last, functions[tokens[name].text.lower()]
        if len(spans) != len(function.parameters) or any(first == end for first, end in spans):
            message = f"{function.name} takes {len(function.parameters)} arguments"
            raise ProgrammingError(message, Place(sql, tokens[name].start))
        arguments = [sql[tokens[first].start : tokens[end - 1].end] for first, end in spans]
        yield Edit(tokens[name].start, tokens[last].end, _inlined(function, arguments))


def _inlined(function: DefFunc, arguments: list[str]) -> str:
    body = function.body.text
    body = Edited.apply(body, desugaring.blank_out(body)).text
    body = Edited.apply(body, desugaring.quote_names(body)).text
    body = Edited.apply(body, desugaring.join_strings(body, by_value=True)).text
    tokens = tokenize(body)
    try:
        uses = variable_uses(body, tokens, function.parameters)
    except ProgrammingError as error:
        error.place = function.body.place
        raise
    given = dict(zip(function.parameters, arguments, strict=True))
    # A subquery in the body could capture an argument's columns, and a random argument must be drawn once.
    needs_subquery = given and (any(t.keyword == "SELECT" for t in tokens) or "random" in "".join(arguments).lower())
    if not needs_subquery:
        return f"({Edited.apply(body, (Edit(t.start, t.end, f'({given[t.text.lower()]})') for t in uses)).text})"
    row = ", ".join(f"{argument} AS {quote_name(f'argument {name}')}" for name, argument in given.items())
    edits = (Edit(token.start, token.end, quote_name(f"argument {token.text.lower()}")) for token in uses)
    return f"(SELECT {Edited.apply(body, edits).text} FROM (SELECT {row}))"
