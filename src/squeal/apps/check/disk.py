"""Read files, list folders and test paths. A link may give any path, so none of the tests raises."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from squeal.errors import DataError
from squeal.formats.markup.files import decode, format_of

MAX_FILE_BYTES = 100_000_000

_LONGEST_PATH = 1024
_THIRD_PARTY = ("node_modules", "bower_components", "site-packages", "__pycache__", "venv", "vendor")

# Unlike the methods of `Path`, these do not raise for a name that is too long.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise DataError(f"cannot check {path}: it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
            return file.read()
    except OSError as error:
        raise DataError(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from None


def absolute(path: Path | str) -> Path:
    """Return the path from the top, without `..`. Unlike `Path.resolve`, it does not follow symlinks."""
    if isinstance(path, Path) and path.is_absolute() and ".." not in path.parts:
        return path
    return Path(os.path.abspath(path))  # noqa: PTH100


def files_under(folder: Path, leave_out: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Yield the files in order, but for hidden folders, other people's packages and what is to be left out."""
    for parent, folders, names in os.walk(folder):
        visible = (name for name in folders if not name.startswith(".") and name not in _THIRD_PARTY)
        here = Path(parent)
        folders[:] = sorted(name for name in visible if not leave_out(here / name))
        own = (name for name in sorted(names) if not name.startswith("._"))  # macOS keeps a file's attributes in ._NAME
        yield from (file for name in own if (file := here / name).is_file() and not leave_out(file))


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / ".git").exists()), None)


def text_of(path: Path) -> str:
    """Read a file as the checker does, so that offsets in it suit a repair. Raises DataError if it cannot be read."""
    return decode(read(path), format_of(path.name)).text


def text_if_any(path: Path) -> str:
    """Read a file that only informs the check. If it is checked itself, that is when a fault is reported."""
    with suppress(DataError):
        return text_of(path) if is_file(path) else ""
    return ""


def published_files(folder: Path, skipping: Collection[str] = (".git", "node_modules")) -> Iterator[tuple[str, Path]]:
    """Yield each file with its path from the folder. Hidden files and links to folders count, as a site serves them."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True) if is_folder(folder) else ():
        real = os.path.realpath(parent)
        is_loop = real in seen and any(os.path.realpath(above) == real for above in Path(parent).parents)
        seen.add(real)
        folders[:] = [] if is_loop else sorted(set(folders).difference(skipping))
        prefix = Path(parent).relative_to(folder).as_posix()
        for name in () if is_loop else sorted(names):
            yield name if prefix == "." else f"{prefix}/{name}", Path(parent, name)


class Disk:
    """Finds files as a server does, to which case matters, whether or not it does to this disk."""

    def __init__(self, trusted: Iterable[Path]) -> None:
        typed = [str(each) for path in trusted for each in (path, *path.parents)]  # by the user, in any case
        self._found: dict[str, str | None] = {path: path for path in typed}
        self._listings: dict[str, frozenset[str]] = {}
        self._by_lower_case: dict[str, dict[str, str]] = {}

    def has(self, path: Path | str) -> bool:
        return self.spelling_of(str(path)) == str(path)

    def spelling_of(self, path: str) -> str | None:
        """Return the path of the file that has this one but for case, if there is one."""
        if path not in self._found:
            parent, name = os.path.split(path)
            folder = self.spelling_of(parent) if name and len(path) <= _LONGEST_PATH else None
            self._found[path] = self._entry(folder, name) if folder else None
        return self._found[path]

    def names_in(self, folder: Path | str) -> frozenset[str]:
        if (folder := str(folder)) not in self._listings:
            try:
                self._listings[folder] = frozenset(os.listdir(folder))  # noqa: PTH208
            except OSError:
                self._listings[folder] = frozenset()
        return self._listings[folder]

    def _entry(self, folder: str, name: str) -> str | None:
        names = self.names_in(folder)
        if name not in names:
            if folder not in self._by_lower_case:
                self._by_lower_case[folder] = {other.lower(): other for other in sorted(names)}
            name = self._by_lower_case[folder].get(name.lower(), name)
        path = os.path.join(folder, name)  # noqa: PTH118
        return path if exists(path) else None
