"""Tell which files a hook or a gen-files script may write, from its text."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath

_WRITES_FILES = re.compile(r"mkdocs_gen_files|File(?:\.generated)?\(|\.write(?:_text|_bytes)?\(|shutil|subprocess")
_STRING = re.compile(r"""["']([\w./{}-]+)["']""")
_MODE_TO_WRITE = re.compile(r"[wax][bt+]*").fullmatch
_JOINING = ("Path", "PurePath", "PurePosixPath", "join", "joinpath", "str")
_COPYING = ("copy", "copy2", "copyfile", "copytree", "move")
_RUNNING = ("run", "call", "check_call", "check_output", "Popen")


class Script:
    def __init__(self, source: str) -> None:
        self.writes_files = bool(_WRITES_FILES.search(source))
        self._source = source
        self._strings = {string.removesuffix(".md").strip("/") for string in _STRING.findall(source)}
        self._parts = {part for string in self._strings for part in string.split("/")}
        self._values: dict[str, ast.expr] = {}  # the first that each variable is given

    def mentions(self, folder: str) -> bool:
        return self._parts.issuperset(folder.split("/"))

    def names(self, file: str) -> bool:
        """Tell whether the script has a file's path, whole or in pieces."""
        path = file.removesuffix(".md")
        is_in_pieces = path.rpartition("/")[2] in self._strings and self.mentions(path)
        return is_in_pieces or any(f"/{string}".endswith(f"/{path}") for string in self._strings)

    def writes_to(self, file: str) -> bool:
        """Tell whether a path that the script computes and writes to, such as `f"api/{name}.md"`, may be this one."""
        names = [file] if PurePosixPath(file).suffix else [file, f"{file}.md", f"{file}/index.md"]
        return any(fnmatchcase(name, pattern) for pattern in self._patterns for name in names)

    @cached_property
    def _patterns(self) -> set[str]:
        """The ends of the paths that are written to, since it is not known where in each the site's folder ends."""
        try:
            nodes = list(ast.walk(ast.parse(self._source)))
            for node in nodes:
                match node:
                    case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                        self._values.setdefault(name, value)
            paths = [path for node in nodes if isinstance(node, ast.Call) for path in self._destinations(node)]
        except (SyntaxError, ValueError, RecursionError):
            return {f"{string}/*" for string in self._strings}
        return {path[start.start() :] for path in paths for start in re.finditer(r"(?<![^/])\w", path)}

    def _destinations(self, call: ast.Call) -> Iterator[str]:
        name, receiver = _name_and_receiver(call)
        arguments = [self._pattern(each) for each in (*call.args, *(keyword.value for keyword in call.keywords))]
        if name in ("write_text", "write_bytes") or (name == "open" and any(map(_MODE_TO_WRITE, arguments))):
            yield from map(self._pattern, receiver)
            yield from arguments[:1] if name == "open" else ()
        elif name in ("File", "generated"):
            yield from arguments[: 1 if name == "File" else 2]
        elif name in _COPYING:
            yield from (path + ending for path in arguments[1:2] for ending in ("", "/*"))
        elif name in _RUNNING:
            yield from (f"{word.rstrip('/')}/*" for command in arguments[:1] for word in re.split("[ =]", command))

    def _pattern(self, node: ast.expr, within: tuple[str, ...] = ()) -> str:
        """Write an expression's value, with `*` for whatever is not plain."""

        def joined(separator: str, *parts: ast.expr) -> str:
            return separator.join(self._pattern(part, within) for part in parts)

        match node:
            case ast.Constant(str(literal)):
                return re.sub(r"\{\w*\}|%s", "*", literal)
            case ast.Name(name) if name in self._values and name not in within and len(within) < 5:
                return self._pattern(self._values[name], (*within, name))
            case ast.JoinedStr(parts):
                return joined("", *parts)
            case ast.List(parts):
                return joined(" ", *parts)
            case ast.BinOp(left, ast.Div() | ast.Add() as operator, right):
                return joined("/" if isinstance(operator, ast.Div) else "", left, right)
            case ast.FormattedValue(text) | ast.BinOp(text, ast.Mod()) | ast.Call(ast.Attribute(text, "format")):
                return joined("", text)
            case ast.Call() if (called := _name_and_receiver(node))[0] in _JOINING:
                return joined("/", *called[1], *node.args)
        return "*"


def _name_and_receiver(call: ast.Call) -> tuple[str, list[ast.expr]]:
    """Return the last name of what is called, and what stands before its dot, if anything does."""
    if isinstance(call.func, ast.Attribute):
        return call.func.attr, [call.func.value]
    return call.func.id if isinstance(call.func, ast.Name) else "", []
