"""A recursive-descent parser from a program's text to its statements."""

from __future__ import annotations

from functools import lru_cache

from squeal.errors import ProgrammingError
from squeal.language import syntax
from squeal.language.phrases import Span, keyword_at, outermost, split
from squeal.language.syntax import Program, Snippet, Source, Statement
from squeal.planner.tokens import Token, closing_bracket, tokenize

MAX_STATEMENT = 500_000  # characters
MAX_NESTING = 100  # of brackets, and of blocks

_WITHOUT_ARGUMENT = ("RETURN", "QUIT", "EXIT")
_WITH_ARGUMENT = ("DESCRIBE", "INPUT")
_COMMANDS = (*_WITHOUT_ARGUMENT, *_WITH_ARGUMENT, "HELP", "OUTPUT")  # the last two may have one
_BLOCK_ENDS = ("ENDPROC", "ENDIF", "ELSE")
_SQL_BEFORE_BRACKET = ("SELECT", "MSELECT", "VALUES", "EXPLAIN")


class Unfinished(ProgrammingError):
    """The text stops inside a block, so the shell asks for more."""


@lru_cache(maxsize=64)
def parse_program(source: Source) -> Program:
    if "\0" in source.text:
        raise ProgrammingError("a program cannot hold a NUL character", source.place(source.text.index("\0")))
    parser = _Parser(source)
    statements = parser.block(())
    return Program(statements, tuple(parser.parameters))


def _with_print_marks(tokens: list[Token]) -> list[Token]:
    """Split a `?1` at the start of a statement in two, since there it means PRINT 1 and is not a parameter."""
    found: list[Token] = []
    for token in tokens:
        if token.text.startswith("?") and len(token.text) > 1 and (not found or found[-1].text == ";"):
            found += [token._replace(text="?"), Token("number", token.text[1:], token.start + 1)]
        else:
            found.append(token)
    return found


class _Parser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens = _with_print_marks(tokenize(source.text))
        self._at = 0
        self._open_blocks = 0
        self.parameters = dict.fromkeys(token for token in self._tokens if token.kind == "parameter")

    def block(self, ends: tuple[str, ...], opening: int = 0) -> tuple[Statement, ...]:
        """Parse statements up to one of `ends`, which is left unread."""
        self._open_blocks += 1
        if self._open_blocks > MAX_NESTING:
            raise self._error(f"blocks nest more than {MAX_NESTING} deep", opening)
        statements = []
        while (word := self._word(self._at)) not in ends and word:
            if word in _BLOCK_ENDS:
                raise self._error(
                    f"{word} has nothing to close" + (f"; {ends[-1]} is missing" if ends else ""), self._at
                )
            if word == ";":
                self._at += 1
            else:
                statements.append(self._statement())
        if ends and not word:
            raise Unfinished(f"this {self._word(opening)} has no {ends[-1]}", self._snippet(opening, opening + 1).place)
        self._open_blocks -= 1
        return tuple(statements)

    def _statement(self) -> Statement:
        start, word = self._at, self._word(self._at)
        if word == "DEFPROC":
            name, parameters, self._at = self._signature(start + 1)
            body = self.block(("ENDPROC",), start)
            self._at += 1
            return syntax.DefProc(self._snippet(start, self._at), name, parameters, body)
        if word == "IF":
            return self._if(start)
        self._at = end = self._end_of_statement(start)
        whole = self._snippet(start, end)
        if word in ("PRINT", "?"):
            self.parameters.pop(self._tokens[start], None)
            return syntax.Print(whole, self._expression(start + 1, end))
        if word == "LET":
            return self._let(whole, start, end)
        if word == "DEFFUNC":
            name, parameters, after = self._signature(start + 1)
            return syntax.DefFunc(whole, name, parameters, self._expression(after, end))
        if word == "FETCH":
            return self._fetch(whole, start, end)
        if word in _COMMANDS:
            if word in _WITHOUT_ARGUMENT and end > start + 1:
                raise self._error(f"{word} takes nothing after it", start + 1)
            has_argument = word in _WITH_ARGUMENT or end > start + 1
            return syntax.Command(whole, word, self._expression(start + 1, end) if has_argument else None)
        if self._tokens[start].kind == "word" and self._word(start + 1) == "(" and word not in _SQL_BEFORE_BRACKET:
            spans, after = self._bracketed(start + 1)
            if after < end:
                raise self._error("expected ; after the call", after)
            return syntax.Call(whole, self._tokens[start].text, tuple(self._expression(*span) for span in spans))
        return syntax.Sql(whole)

    def _end_of_statement(self, start: int) -> int:
        """Return the index after a statement. Its semicolon may be left out before the word that closes a block."""
        tokens, depth, cases = self._tokens, 0, 0
        is_trigger = self._word(start) == "CREATE" and "TRIGGER" in (self._word(start + 1), self._word(start + 2))
        for index in range(start, len(tokens)):
            word = tokens[index].keyword
            depth += {"(": 1, ")": -1}.get(word, 0)
            cases += {"CASE": 1, "END": -1}.get(word, 0)
            if depth > MAX_NESTING:
                raise self._error(f"brackets nest more than {MAX_NESTING} deep", index)
            if tokens[index].end - tokens[start].start > MAX_STATEMENT:
                raise self._error(
                    f"a statement may have {MAX_STATEMENT:,} characters at most; put long lists of values in a table",
                    start,
                )
            if word == ";" and (not is_trigger or (self._word(index - 2), self._word(index - 1)) == (";", "END")):
                return index
            is_other_else = word == "ELSE" and (cases > 0 or self._word(start) == "LET")
            if word in _BLOCK_ENDS and not is_other_else and self._word(index - 1) not in ("AS", "."):
                return index
        return len(tokens)

    def _if(self, start: int) -> Statement:
        candidates = outermost(self._tokens, start, len(self._tokens))
        then = next((index for index in candidates if self._word(index) in ("THEN", ";")), None)
        if then is None or self._word(then) != "THEN":
            raise self._error("this IF has no THEN", start)
        condition, self._at = self._expression(start + 1, then), then + 1
        first = self.block(("ELSE", "ENDIF"), start)
        self._at += self._word(self._at) == "ELSE"
        second = self.block(("ENDIF",), start)
        self._at += 1
        return syntax.If(self._snippet(start, self._at), condition, first, second)

    def _let(self, whole: Snippet, start: int, end: int) -> Statement:
        name = self._name(start + 1)
        if self._word(start + 2) != "=":
            raise self._error("expected =, as in LET x = 1", start + 2)
        value, *others = (
            self._expression(*span) for span in split(self._tokens, start + 3, end, "ELSE") or [(end, end)]
        )
        if len(others) > 1:
            raise ProgrammingError("LET takes one ELSE", others[1].place)
        return syntax.Let(whole, name, value, others[0] if others else None)

    def _fetch(self, whole: Snippet, start: int, end: int) -> Statement:
        target = self._name(start + 1)
        spans, after = self._bracketed(start + 2)
        arguments = []
        for first, last in spans:
            if self._word(first + 1) != "=":
                raise self._error("expected name = value", first)
            arguments.append((self._name(first), self._expression(first + 2, last)))
        if after < end and self._word(after) not in ("FROM", "WHERE"):
            raise self._error("expected FROM or ;", after)
        return syntax.Fetch(whole, target, tuple(arguments), self._snippet(after, end) if after < end else None)

    def _signature(self, at: int) -> tuple[str, tuple[str, ...], int]:
        """Parse `name(a, b)`, and return the name, the parameters and the index after them."""
        name = self._name(at)
        spans, after = self._bracketed(at + 1)
        parameters: list[str] = []
        for first, last in spans:
            if last != first + 1 or self._name(first).lower() in parameters:
                raise self._error("expected a list of different parameter names", first)
            parameters.append(self._name(first).lower())
        return name, tuple(parameters), after

    def _bracketed(self, at: int) -> tuple[list[Span], int]:
        if self._word(at) != "(":
            raise self._error("expected (", at)
        last = closing_bracket(self._tokens, at)
        if self._word(last) != ")":
            raise self._error("this bracket is never closed", at)
        return split(self._tokens, at + 1, last), last + 1

    def _name(self, at: int) -> str:
        if at >= len(self._tokens) or self._tokens[at].kind != "word":
            raise self._error("expected a name", at)
        return self._tokens[at].text

    def _expression(self, start: int, end: int) -> Snippet:
        if start >= end:
            raise self._error("expected a value", start)
        return self._snippet(start, end)

    def _snippet(self, start: int, end: int) -> Snippet:
        return Snippet(self._source, self._tokens[start].start, self._tokens[end - 1].end)

    def _word(self, at: int) -> str:
        return keyword_at(self._tokens, at)

    def _error(self, message: str, at: int) -> ProgrammingError:
        offset = self._tokens[at].start if at < len(self._tokens) else self._tokens[-1].end
        return ProgrammingError(message, self._source.place(offset))
