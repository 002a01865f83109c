"""Change a stored collection. Each method is one step, which `undo` takes back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from squeal import urls
from squeal.apps.bookmarks.importing import check_owner
from squeal.apps.bookmarks.repairing import combined, moved_to
from squeal.errors import ProgrammingError, one_of
from squeal.formats.bookmarks.collection import MAX_DEPTH, Collection, Folder
from squeal.store import bookmarks as stored
from squeal.store import user_tables
from squeal.store.bookmarks import BOOKMARK, FOLDER, RECOMMENDED, RELATION, Bookmark, only_bookmarks
from squeal.store.database import Store, now
from squeal.wording import counted, excerpt

Path = tuple[str, ...]

MARKS = ("private", "unread")  # the flags that a user sets


class Editor:
    """The caller holds the write lock, so that the entries stay as they were read."""

    def __init__(self, store: Store, owner: str) -> None:
        check_owner(owner)
        self._store, self._owner = store, owner
        self._entries = stored.entries_of(store, owner)

    def add(
        self, address: str, title: str, folder: str, tags: Sequence[str], note: str, marks: Sequence[str] = ()
    ) -> None:
        new = _marked(_written(address, title, tags, note), marks)._replace(added_at=now())
        new = self._in_folder(new, self._path(folder))
        if any((one.address, one.folder) == (new.address, new.folder) for one in self._entries.values()):
            raise ProgrammingError("that folder has this address already")
        self._save(f"added {excerpt(new.title or new.url)}", {}, [new])

    def change(
        self,
        number: int,
        address: str,
        title: str,
        folder: str,
        tags: Sequence[str],
        note: str,
        marks: Sequence[str],
    ) -> None:
        (old,), new = self._chosen([number]).values(), _written(address, title, tags, note)
        changed = old._replace(url=new.url, href=new.href, title=new.title, tags=new.tags, note=new.note)
        path = old.folder if folder == "/".join(old.folder) else self._path(folder)
        self._save(f"edited {excerpt(new.title or new.url)}", {number: self._in_folder(_marked(changed, marks), path)})

    def move(self, numbers: Sequence[int], folder: str) -> None:
        path = self._path(folder)
        moved = {number: self._in_folder(one, path) for number, one in self._chosen(numbers).items()}
        self._save(f"moved {_counted(moved.values())} to {'/'.join(path) or 'the top'}", moved)

    def tag(self, numbers: Sequence[int], add: Sequence[str], remove: Sequence[str]) -> None:
        added, removed = _tags(add), _tags(remove)
        tagged = {
            number: one._replace(tags=tuple(tag for tag in dict.fromkeys(one.tags + added) if tag not in removed))
            for number, one in self._chosen(numbers).items()
            if one.kind == BOOKMARK
        }
        self._save(f"changed the tags of {_counted(tagged.values())}", tagged)

    def delete(self, numbers: Sequence[int]) -> None:
        self._save(f"deleted {_counted(self._chosen(numbers).values())}", dict.fromkeys(numbers))

    def change_folder(self, path: Sequence[str], folder: str, note: str) -> Path:
        """Rename or move a folder with all that is in it, set its note, and return its new path."""
        old = tuple(path)
        if not (new := old if folder == "/".join(old) else self._path(folder)):
            raise ProgrammingError("a folder needs a name")
        changed = {
            number: self._in_folder(one, new + one.folder[len(old) :]) for number, one in self._under(old).items()
        }
        own = next((number for number, one in changed.items() if (one.kind, one.folder) == (FOLDER, new)), None)
        entry = Collection()
        entry.add_folder(Folder(new), note=note)
        if own is not None:
            changed[own] = changed[own]._replace(note=entry.entries[0].note)
        added = [self._in_folder(entry.entries[0], new)] if own is None and note.strip() else []
        self._save(f"edited the folder {'/'.join(new)}", changed, added)
        return new

    def delete_folder(self, path: Sequence[str]) -> None:
        inside = self._under(tuple(path))
        self._save(f"deleted the folder {'/'.join(path)}, with {_counted(inside.values())}", dict.fromkeys(inside))

    def repair(self, addresses: Mapping[int, str]) -> None:
        chosen = self._chosen(list(addresses))
        repaired = {number: moved_to(one, _written(addresses[number]).address) for number, one in chosen.items()}
        # These addresses came from pages, so their hosts do not count as written by the user.
        stored.edit(self._store, self._owner, f"repaired {_counted(repaired.values())}", repaired)

    def merge(self, originals: Mapping[int, int]) -> None:
        """Delete duplicates, each given with its original, which takes over their tags and notes."""
        copies, kept = self._chosen(list(originals)), self._chosen(list(originals.values()))
        for number, original in originals.items():
            kept[original] = combined(kept[original], [copies[number]])
        self._save(f"merged {counted(len(copies), 'duplicate')}", dict.fromkeys(copies) | kept)

    def undo(self, edit: int) -> None:
        """Take back the last edit. Its id must be given, in case another tab has made a later one."""
        last = stored.last_edit(self._store, self._owner)
        if last is None or last[0] != edit:
            raise ProgrammingError("the collection has changed since; reload it")
        stored.undo(self._store, self._owner, edit)

    def _save(self, description: str, changed: Mapping[int, Bookmark | None], added: Sequence[Bookmark] = ()) -> None:
        stored.edit(self._store, self._owner, description, changed, added)
        written = [one for number, one in changed.items() if one and one.url != self._entries[number].url]
        user_tables.remember_hosts(self._store, RELATION, {urls.host(one.url) or "" for one in [*written, *added]})

    def _chosen(self, numbers: Sequence[int]) -> dict[int, Bookmark]:
        if not self._entries.keys() >= set(numbers):
            raise ProgrammingError("one of those bookmarks is no longer in the collection; reload it")
        return {number: self._entries[number] for number in numbers}

    def _under(self, path: Path) -> dict[int, Bookmark]:
        if not path or not (found := {n: one for n, one in self._entries.items() if one.folder[: len(path)] == path}):
            raise ProgrammingError("that folder is no longer in the collection; reload it")
        return found

    def _path(self, folder: str) -> Path:
        """Return the folder that is written so. A name may hold a slash, so those that exist are matched first."""
        known = dict.fromkeys(one.folder[:n] for one in self._entries.values() for n in range(1, len(one.folder) + 1))
        written = {path: "/".join(path) + "/" for path in known}
        above = [path for path in known if f"{folder}/".startswith(written[path])]
        parent = max(above, key=lambda path: len(written[path]), default=())
        names = [*parent, *(name for name in folder[len(written.get(parent, "")) :].split("/") if name.strip())]
        if len(names) > MAX_DEPTH:
            raise ProgrammingError(f"folders may be nested {MAX_DEPTH} deep")
        if RECOMMENDED in names:
            raise ProgrammingError(f"{RECOMMENDED!r} is not a folder of your own")
        return Folder.at(names).path

    def _in_folder(self, entry: Bookmark, path: Path) -> Bookmark:
        flags = {*entry.flags} - {"toolbar"} | ({"toolbar"} if path[:1] in self._toolbars else set())
        return entry._replace(folder=path, flags=tuple(sorted(flags)))

    @cached_property
    def _toolbars(self) -> set[Path]:
        return {one.folder[:1] for one in self._entries.values() if one.folder and "toolbar" in one.flags}


def _written(address: str, title: str = "", tags: Sequence[str] = (), note: str = "") -> Bookmark:
    """Return a bookmark as an import would make it of these values."""
    collection = Collection()
    collection.add(address, title, tags=tags, note=note)
    if not collection.entries:
        raise ProgrammingError(f"{excerpt(address)} is not a URL")
    return collection.entries[0]


def _marked(bookmark: Bookmark, marks: Sequence[str]) -> Bookmark:
    flags = {*bookmark.flags} - {*MARKS} | {one_of("mark", mark, MARKS) for mark in marks}
    return bookmark._replace(flags=tuple(sorted(flags)))


def _tags(names: Sequence[str]) -> tuple[str, ...]:
    return _written("about:blank", tags=names).tags


def _counted(entries: Iterable[Bookmark]) -> str:
    return counted(len(only_bookmarks(entries)), "bookmark")
