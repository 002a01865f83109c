"""What the rest of a repository says about a manual: its code, read as text, and git's records."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from squeal.apps.check.disk import files_under, read
from squeal.apps.check.git import NO_DIFF_PROGRAMS, run_git
from squeal.errors import DataError
from squeal.formats.markup.outline import normal_name

MAX_COMMITS = 300  # that change a label, and are searched for removed ones

_TOP_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_CODE_SUFFIXES = (".py", ".pyi", ".pyx", ".ipynb", ".c", ".cpp", ".h", ".rs")
_DATA_SUFFIXES = (".rst", ".md", ".txt", ".inc", ".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".csv", ".xml")
_REFERENCE = re.compile(r"[:{](?:num)?ref[:}]`[^`]*`|\]\([^()\s]*\)")
_LABEL = re.compile(  # in a notebook, a line ends with a written `\n`
    r"\.\. _`?([^`\n]+?)`?:(?=\s|\\n|$)|:name: +([\w .:-]+)|\(([\w .:/-]+)\)=(?=[ \r]*$|\\n)", re.MULTILINE
)
_TITLE = re.compile(
    r"""^[ \t#]*+(?:r?["']{3})?(\S.*)\n[ \t#]*([-=~^"*+'`])\2{2,}[ \t\r]*$"""
    r"""|^ *"#+ (.+?)(?:\\n)?",?$""",  # a notebook's heading
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^[ \t]*+(?:def|class|async def) (\w+)|^(\w+) *[:=]", re.MULTILINE)


class Repository:
    def __init__(self, docs: Path) -> None:
        self._docs = docs
        nearby = (docs, *docs.parents[:3])
        self.top = next((each for each in nearby if any((each / name).exists() for name in _TOP_MARKERS)), docs)

    def text(self, file: Path) -> str:
        with suppress(DataError):
            return read(file).decode(errors="replace")
        return ""

    @cached_property
    def _code_files(self) -> list[Path]:
        return [file for file in files_under(self.top) if file.suffix in _CODE_SUFFIXES]

    @cached_property
    def _modules(self) -> dict[str, list[Path]]:
        """The files of each Python module or package, by the last part of its name."""
        modules = defaultdict(list)
        for file in self._code_files:
            if file.suffix == ".py":
                modules[file.stem].append(file)
                modules[file.parent.name].append(file)
        return dict(modules)

    def has_module(self, name: str) -> bool:
        return name.partition(".")[0] in self._modules

    def module_text(self, name: str) -> str | None:
        """Return the code of a module or package of the project's own, or None if it is installed from elsewhere."""
        files = self._modules.get(name.rpartition(".")[2]) if self.has_module(name) else None
        return "\n".join(map(self.text, files)) if files else None

    @cached_property
    def labels_in_code(self) -> set[str]:
        return {label for file in self._code_files for label in labels_in(self.text(file))}

    @cached_property
    def titles_in_code(self) -> set[str]:
        titles = (title for file in self._code_files for title in _TITLE.finditer(self.text(file)))
        return {normal_name(title[1] or title[3]) for title in titles}

    @cached_property
    def terms_in_code(self) -> set[str]:
        """Each line after a `glossary` in the code, since any may be a term."""
        glossaries = (self.text(file).partition(".. glossary::")[2] for file in self._code_files)
        return {normal_name(line) for glossary in glossaries for line in glossary.splitlines()}

    @cached_property
    def names_in_code(self) -> set[str]:
        names = (name for file in self._code_files for name in _DEFINITION.finditer(self.text(file)))
        return {name[1] or name[2] for name in names} | set(self._modules)

    def mentions(self, words: list[str]) -> bool:
        """Tell whether the words stand together in a file's name, or in its text other than as a reference."""
        return f" {' '.join(words)} " in self._words

    @cached_property
    def _words(self) -> str:
        files = (file for file in files_under(self.top) if file.suffix in (*_CODE_SUFFIXES, *_DATA_SUFFIXES))
        texts = (f"{file.relative_to(self.top)} {_REFERENCE.sub(' ', self.text(file))}" for file in files)
        return "".join(f" {' '.join(words_of(text))} " for text in texts)

    @cached_property
    def past_labels(self) -> set[str]:
        """The labels that the manual has at the last commit, or that a commit before it removed."""
        pattern = r"^ *(\.\. _.+:|\(.+\)=)[[:space:]]*$"
        committed = self._git("grep", "-hIE", pattern, "HEAD", "--", ".")
        changes = (*NO_DIFF_PROGRAMS, "--format=", "-U0", "-G", pattern)
        return labels_in(committed + self._git("log", f"-{MAX_COMMITS}", *changes, "--", "."))

    def _git(self, *arguments: str) -> str:
        """Return git's output, which is empty where there is no git or no repository."""
        with suppress(DataError):
            return run_git(self._docs, *arguments)
        return ""


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def labels_in(text: str) -> set[str]:
    return {normal_name("".join(groups)) for groups in _LABEL.findall(text)}
