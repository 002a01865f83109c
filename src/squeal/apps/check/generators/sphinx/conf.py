"""Read Sphinx's conf.py as data, without running it."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from typing import Any

_Conditional = ast.If | ast.Try | ast.With | ast.For


class Computed:
    """The value of an expression that only running it would give."""


class Conf:
    """The settings that conf.py assigns. Where a condition decides between collections, the setting holds them all."""

    def __init__(self, source: bytes) -> None:
        with warnings.catch_warnings(action="ignore"):  # about the project's escape sequences
            tree = ast.parse(source)
        self._values: dict[str, Any] = {}
        self._read([each for each in tree.body if not isinstance(each, _Conditional)], is_conditional=False)
        self._always, self._values = self._values, {}
        self._read(tree.body, is_conditional=False)
        self.code = "\n".join(ast.unparse(statement) for statement in tree.body if _does_something(statement))
        self.is_partial = _imports_settings(tree)  # another file may set anything

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str, default: Any = None) -> Any:
        return self._values.get(name, default)

    def text(self, name: str, default: str = "") -> str:
        value = self.get(name)
        return value if isinstance(value, str) else default

    def strings(self, name: str) -> list[str]:
        """Return a string, the strings of a list, or the keys of a dictionary."""
        value = self.get(name)
        return [each for each in (value if isinstance(value, list | dict) else [value]) if isinstance(each, str)]

    def strings_within(self, name: str, key: str | None = None) -> list[str]:
        """Return the strings at any depth among a setting's values, or among those of one of its keys."""
        value = self.get(name)
        if key is not None:
            value = value.get(key) if isinstance(value, dict) else None
        return [leaf for leaf in _leaves(value) if isinstance(leaf, str)]

    def strings_in_every_build(self, name: str) -> list[str]:
        return [leaf for leaf in _leaves(self._always.get(name)) if isinstance(leaf, str)]

    def is_computed(self, name: str) -> bool:
        """Tell whether the setting, or one of its items or keys, is known only by running conf.py."""
        value = self.get(name, Computed if self.is_partial else None)
        return Computed in (value if isinstance(value, list | dict) else [value])

    def _read(self, statements: list[ast.stmt], is_conditional: bool) -> None:
        for statement in statements:
            match statement:
                case ast.Assign(targets, value):
                    for target in targets:
                        self._assign(target, self._value(value), is_conditional)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign(target, self._value(value), is_conditional)
                case ast.AugAssign(ast.Name(name), _, value):
                    self._add(name, self._value(value))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "insert" | "add"), [*_, value])):
                    self._add(name, [self._value(value)])
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "extend" | "update"), arguments)):
                    self._add(name, self._value(arguments[0]) if arguments else Computed)
                case ast.If() | ast.Try() | ast.With() | ast.For():
                    for block in (statement, *getattr(statement, "handlers", ())):
                        self._read([*block.body, *getattr(block, "orelse", ())], is_conditional=True)

    def _assign(self, target: ast.expr, value: Any, is_conditional: bool) -> None:
        match target:
            case ast.Name(name) if is_conditional and isinstance(self.get(name), list | dict):
                self._add(name, value)
            case ast.Name(name):
                self._values[name] = value
            case ast.Subscript(ast.Name(name), key):
                self._add(name, {self._key(key): value})

    def _add(self, name: str, value: Any) -> None:
        self._values[name] = _sum(self.get(name, Computed), value)

    def _key(self, node: ast.expr | None) -> Any:
        return node.value if isinstance(node, ast.Constant) else Computed

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.get(name, Computed)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [self._value(item) for item in items]
            case ast.Dict(keys, values):
                return {self._key(key): self._value(value) for key, value in zip(keys, values, strict=True)}
            case ast.Call(ast.Name("dict"), [], keywords):
                return {keyword.arg or Computed: self._value(keyword.value) for keyword in keywords}
            case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
                return _sum(self._value(left), self._value(right))
            case ast.JoinedStr(parts) if "\n" in (text := "".join(map(_template, parts))):
                return text  # a prolog, whose names are literal though its addresses may not be
            case ast.BinOp(ast.Constant(str(text)), ast.Mod()) if "\n" in text:
                return text
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")) if "\n" in text:
                return text
        return Computed


def _sum(left: Any, right: Any) -> Any:
    if isinstance(left, str) and isinstance(right, str):
        return left + right
    if isinstance(left, list) or isinstance(right, list):
        return [item for side in (left, right) for item in (side if isinstance(side, list) else [Computed])]
    if isinstance(left, dict) or isinstance(right, dict):
        sides = (side if isinstance(side, dict) else {Computed: Computed} for side in (left, right))
        return {key: value for side in sides for key, value in side.items()}
    return Computed


def _template(part: ast.expr) -> str:
    return str(part.value) if isinstance(part, ast.Constant) else "{computed}"


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _does_something(statement: ast.stmt) -> bool:
    """Tell code that may write a file from a plain setting, which may name one for any reason."""
    return any(isinstance(node, ast.Call | ast.Div | ast.Import | ast.ImportFrom) for node in ast.walk(statement))


def _imports_settings(node: ast.AST) -> bool:
    """Tell whether code may set any name. To look one up, as in `"name" in globals()`, sets none."""
    match node:
        case ast.ImportFrom(names=[ast.alias("*")]) | ast.Call(ast.Name("exec" | "globals")):
            return True
        case (
            ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Call(ast.Name("globals"))])
            | ast.Attribute(ast.Call(ast.Name("globals")), "get")
            | ast.Subscript(ast.Call(ast.Name("globals")), _, ast.Load())
        ):
            return False
    return any(map(_imports_settings, ast.iter_child_nodes(node)))
