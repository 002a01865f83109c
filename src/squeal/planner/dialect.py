"""Parse SQLite's SQL into a sqlglot tree, and write it back with exactly the same meaning.

sqlglot is built to translate, so it reads functions, types and operators into portable forms and writes them
back differently. The tree here is only ever written back to SQLite, so this dialect turns all that off.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import SqlglotError
from sqlglot.generator import Generator
from sqlglot.parser import Parser
from sqlglot.parsers.sqlite import SQLiteParser
from sqlglot.tokenizer_core import TokenType

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.tokens import Edit, Edited, Token, closing_bracket, parameter_numbers, tokenize

# Any other word is a name, as it is to SQLite: a column may be called `list`, `struct` or `interval`.
_KEYWORDS = """ALL AND AS ASC BETWEEN CASE COLLATE CREATE CROSS CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP
    DEFAULT DELETE DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FALSE FILTER FROM FULL GLOB HAVING IN INNER
    INSERT INTERSECT INTO IS ISNULL JOIN LEFT LIKE LIMIT MATCH NATURAL NOT NOTNULL NULL OFFSET ON OR OUTER OVER
    RANGE RECURSIVE REGEXP RETURNING RIGHT ROWS SELECT SET TABLE TEMP TEMPORARY THEN TRUE UNION UPDATE USING
    VALUES VIEW WHEN WHERE WINDOW WITH || -> ->> == != <> <= >="""
_PHRASES = ("GROUP BY", "ORDER BY", "PARTITION BY", "INDEXED BY")
_JOIN_WORDS = {  # SQLite takes them in any order
    "NATURAL": "method",
    **dict.fromkeys(("LEFT", "RIGHT", "FULL"), "side"),
    **dict.fromkeys(("INNER", "OUTER", "CROSS"), "kind"),
}
_COMPOUND_WORDS = ("UNION", "ALL", "INTERSECT", "EXCEPT")

SOURCE_TEXT = "source_text"  # meta key: a result column as typed, which is how SQLite names it

ColumnKey = tuple[str, str]  # (source alias, column name)


class _Parser(SQLiteParser):
    ID_VAR_TOKENS: ClassVar = SQLiteParser.ID_VAR_TOKENS | {
        SQLite.Tokenizer.KEYWORDS[word] for word in ("CROSS", "GLOB", "INNER", "LIKE", "OUTER", "REGEXP")
    }
    FUNCTIONS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = {"CAST": lambda self: self._parse_cast_as_written()}
    NO_PAREN_FUNCTION_PARSERS: ClassVar = {"CASE": lambda self: self._parse_case()}
    CONCAT_OPERATORS: ClassVar = {
        **SQLiteParser.CONCAT_OPERATORS,
        TokenType.ARROW: lambda _, left, right: exp.JSONExtract(this=left, expression=right),
        TokenType.DARROW: lambda _, left, right: exp.JSONExtractScalar(this=left, expression=right),
    }

    def _parse_cast_as_written(self) -> exp.Expr:
        value = self._parse_assignment()
        self._match(TokenType.ALIAS)
        first, depth = self._curr, 0
        while self._curr and (depth or self._curr.token_type != TokenType.R_PAREN):
            depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(self._curr.token_type, 0)
            self._advance()
        return exp.Cast(this=value, to=exp.Var(this=self._find_sql(first, self._prev)))

    def _parse_type(self, *_: Any, **__: Any) -> exp.Expr | None:
        return self._parse_column()  # SQLite has no typed literals, so `date 'x'` is a column and its alias

    def _parse_lambda(self, alias: bool = False) -> exp.Expr | None:
        distinct = self._match(TokenType.DISTINCT)
        self._match(TokenType.ALL)
        argument = self._parse_assignment()
        return self._parse_order(exp.Distinct(expressions=[argument]) if distinct else argument)

    def _parse_projections(self) -> tuple[list[exp.Expr], None]:
        return self._parse_csv(self._parse_projection), None

    def _parse_projection(self) -> exp.Expr | None:
        first = self._curr
        projection = self._parse_expression()
        if projection:
            projection.meta[SOURCE_TEXT] = self._find_sql(first, self._prev)
        return projection

    def _parse_join(self, *_: Any, **__: Any) -> exp.Join | None:
        """Every join is a flat step to the right, and a comma is a plain JOIN, which SQLite may reorder."""
        start, parts = self._index, {}
        if not self._match(TokenType.COMMA):
            while self._match_texts(_JOIN_WORDS):
                word = self._prev.text.upper()
                parts[_JOIN_WORDS[word]] = word
            if not self._match(TokenType.JOIN):
                self._retreat(start)
                return None
        join = exp.Join(this=self._parse_table(), **parts)
        if self._match(TokenType.ON):
            join.set("on", self._parse_assignment())
        elif self._match(TokenType.USING):
            join.set("using", self._parse_wrapped_csv(self._parse_id_var))
        return join

    def _parse_set_operations(self, this: exp.Expr | None) -> exp.Expr | None:
        """A compound is a flat chain. sqlglot brackets what precedes an INTERSECT, for the sake of other dialects."""
        whole = link = super()._parse_set_operations(this)
        while isinstance(link, exp.SetOperation):
            if isinstance(link.this, exp.Subquery):
                link.set("this", link.this.this)
            link = link.this
        return whole

    def _parse_limit(self, *arguments: Any, **options: Any) -> exp.Expr | None:
        return Parser._parse_limit(self, *arguments, **options)  # SQLiteParser's turns -1 into ALL

    def _negate_range(self, this: exp.Expr | None = None) -> exp.Expr | None:
        return exp.Paren(this=exp.Not(this=this))  # `a NOT IN b = c` negates the IN alone


class _Generator(Generator):
    TRANSFORMS: ClassVar = {
        exp.CurrentDate: lambda *_: "CURRENT_DATE",
        exp.CurrentTime: lambda *_: "CURRENT_TIME",
        exp.CurrentTimestamp: lambda *_: "CURRENT_TIMESTAMP",
        exp.Div: lambda self, node: self.binary(node, "/"),
        exp.Except: lambda self, node: self.set_operations(node),
        exp.HexString: lambda _, node: f"x'{node.this}'",
        exp.Intersect: lambda self, node: self.set_operations(node),
        exp.JSONExtract: lambda self, node: self.binary(node, "->"),
        exp.JSONExtractScalar: lambda self, node: self.binary(node, "->>"),
        exp.Match: lambda self, node: self.binary(node, "MATCH"),
        exp.Mod: lambda self, node: self.binary(node, "%"),
        exp.NullSafeEQ: lambda self, node: self.binary(node, "IS"),
        exp.NullSafeNEQ: lambda self, node: self.binary(node, "IS NOT"),
        exp.RegexpLike: lambda self, node: self.binary(node, "REGEXP"),
        exp.TemporaryProperty: lambda *_: "TEMPORARY",
        exp.Union: lambda self, node: self.set_operations(node),
    }
    SUPPORTS_WINDOW_EXCLUDE = True
    SET_OP_PARENTHESIZED_OPERANDS = False

    replacements: Mapping[ColumnKey, str] = {}

    def column_sql(self, expression: exp.Column) -> str:
        return self.replacements.get((expression.table, expression.name)) or super().column_sql(expression)

    def join_sql(self, expression: exp.Join, join_op: str | None = None) -> str:
        words = filter(None, (expression.method, expression.side, expression.kind, "JOIN"))
        sql = f" {' '.join(words)} {self.sql(expression, 'this')}"
        if expression.args.get("using"):
            return f"{sql} USING ({self.expressions(expression, key='using', flat=True)})"
        return f"{sql} ON {self.sql(expression, 'on')}" if expression.args.get("on") else sql

    def values_sql(self, expression: exp.Values, values_as_table: bool = True) -> str:
        sql = f"VALUES {self.expressions(expression, flat=True)}"
        is_source = isinstance(expression.parent, exp.From | exp.Join)
        return f"({sql}) {self.sql(expression, 'alias')}" if is_source else sql


class _Exact(SQLite):
    class Tokenizer(SQLite.Tokenizer):
        KEYWORDS: ClassVar = {word: SQLite.Tokenizer.KEYWORDS[word] for word in (*_KEYWORDS.split(), *_PHRASES)}

    NORMALIZE_NOT_NULL = False
    Parser = _Parser
    Generator = _Generator  # type: ignore[assignment]


_DIALECT = _Exact()


def parse(sql: str) -> exp.Expr:
    """Parse one statement that SQLite accepts. Parameter number N becomes `:pN`."""
    tokens = tokenize(sql)
    edits = [Edit(token.start, token.end, f" :p{n} ") for token, n in parameter_numbers(tokens).items()]
    edits += [
        Edit(token.start, token.start, "INSERT OR ")
        for before, token, after in zip([tokens[0], *tokens], tokens, tokens[1:], strict=False)
        if (token.keyword, after.keyword) == ("REPLACE", "INTO") and before.keyword != "OR"
    ]
    edits += _select_from_values(tokens)
    try:
        statement = _DIALECT.parse(Edited.apply(sql, edits).text)[0]
    except SqlglotError as error:
        near = next((found["highlight"] for found in getattr(error, "errors", ())), "")
        raise NotSupportedError(f'the planner cannot read this statement near "{near}"') from error
    if statement is None or isinstance(statement, exp.Command):
        raise NotSupportedError("the planner cannot read this kind of statement")
    return statement


def _select_from_values(tokens: list[Token]) -> Iterator[Edit]:
    """Rewrite `VALUES ...` as `SELECT * FROM (VALUES ...)`, so that every query is a SELECT, but for an INSERT's."""
    words = [*(token.keyword for token in tokens), ""]
    for index, word in enumerate(words):
        if word != "VALUES" or words[index + 1] != "(":
            continue
        last = closing_bracket(tokens, index + 1)
        while words[last + 1] == ",":
            last = closing_bracket(tokens, last + 2)
        is_nested = words[last + 1] == ")" or words[index - 1] in _COMPOUND_WORDS or words[last + 1] in _COMPOUND_WORDS
        if is_nested or "INTO" not in words[:index]:
            yield Edit(tokens[index].start, tokens[index].start, " SELECT * FROM (")
            yield Edit(tokens[last].end, tokens[last].end, ")")


def render(node: exp.Expr, replacements: Mapping[ColumnKey, str] | None = None) -> str:
    """Return the SQL of `node`, with the given text in place of some columns that it takes from outside."""
    generator = _Generator(dialect=_DIALECT, comments=False, normalize_functions=False)
    if replacements:
        inside = tree.aliases_defined(node)
        generator.replacements = {column: sql for column, sql in replacements.items() if column[0] not in inside}
    return generator.sql(node)
