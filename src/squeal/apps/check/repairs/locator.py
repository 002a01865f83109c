"""Say where a missing file is now, from the strongest evidence that there is."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from squeal.apps.check.disk import absolute, repository_of
from squeal.apps.check.files import INDEX_FILES, Files, file_at
from squeal.apps.check.generators.static import StaticSite
from squeal.apps.check.records import Missing, Resolved, Target, local_path
from squeal.apps.check.repairs.clues import (
    LIKELY,
    PAGE_SUFFIXES,
    SURE,
    Clues,
    Guess,
    Mentions,
    is_another_version,
    is_same_type,
    page_of,
    words_of,
)
from squeal.apps.check.repairs.history import History, read_history
from squeal.apps.check.repairs.outlines import outline_of
from squeal.errors import DataError

# Git pairs files that are half alike, as any two pages of one built site may be.
_SIMILARITY_OF_SOURCES, _SIMILARITY_OF_HTML = 70, 100
_BEGINS_WITH_A_HOST = re.compile(r"(?:[a-z\d-]+\.)+[a-z]{2,}/", re.IGNORECASE).match


class Locator:
    def __init__(self, files: Files, resolved: Sequence[Resolved], notice: Callable[[str], None]) -> None:
        self._files, self._disk, self._resolved, self._notice = files, files.disk, resolved, notice
        self._histories: dict[Path | None, History] = {None: History([])}
        self._departures_by_address = cache(_departures_by_address)
        self._guesses: dict[tuple[Path, History], Guess | None] = {}

    def find(self, old: Path, page: Path, written: str, fragment: str) -> Guess | None:
        """Find the file that a link of `page` meant by the path `written`, which now leads to `old`."""
        if (spelling := self._disk.spelling_of(str(old))) and spelling != str(old):
            return Guess(Path(spelling), 1.0, "")
        history = self._history(page)
        recorded = [*self._as_before_its_move(history, old, page, written), *self._renamed(history, old)]
        if sure := [guess for guess in recorded if guess.confidence >= SURE]:
            return sure[0] if len({guess.path for guess in sure}) == 1 else sure[0]._replace(confidence=LIKELY)
        if _BEGINS_WITH_A_HOST(written) and not self._disk.has(page.parent / written.partition("/")[0]):
            return None  # a URL that lacks its scheme
        namesake, claimants = self._namesake(old, fragment), self._claimants(old)
        if (old, history) not in self._guesses:
            candidates = [*self._renamed(history, old), *claimants, *filter(None, [namesake])]
            self._guesses[old, history] = self.clues.renamed(old, self._mentions[old], candidates)
        guesses = [guess for guess in (namesake, self._guesses[old, history], *recorded) if guess]
        guesses += (guess for guess in claimants if guess.confidence >= SURE)
        if not (best := max(guesses, key=lambda guess: guess.confidence, default=None)):
            return None
        is_disputed = any(guess.path != best.path and guess.confidence >= LIKELY for guess in guesses)
        stood_beside = any(history.stood_beside(gone, best.path) for gone in self._tracked(history, old))
        is_ours = any(map(old.is_relative_to, (*self._searched, repository_of(page) or Path.cwd())))
        if is_disputed or stood_beside or not is_ours:
            return best._replace(confidence=min(best.confidence, LIKELY))
        return best

    @cached_property
    def clues(self) -> Clues:
        outlines = {}
        for source, _ in self._resolved:
            page = source.page
            if page and page.suffix in PAGE_SUFFIXES and page not in outlines and page not in self._redirect_pages:
                with suppress(DataError):
                    outlines[page] = outline_of(page, source.scan.targets or set())
        linked = {
            page_of(Path(to.address))
            for source, destinations in self._resolved
            for to in set(destinations.values())
            if isinstance(to, Target) and to.is_file and self._disk.has(to.address)
            if not source.page or page_of(Path(to.address)) != page_of(source.page)
        }
        # That nothing links to a file means something only where all the files beside it were read.
        folders = [absolute(path) for path in self._files.paths if path.is_dir()]
        inside = (file for file in self._nearby if any(map(file.is_relative_to, folders)))
        unlinked = {file for file in inside if page_of(file) not in linked and page_of(file) not in folders}
        return Clues(self._nearby, outlines, unlinked)

    def _as_before_its_move(self, history: History, old: Path, page: Path, written: str) -> Iterator[Guess]:
        """Read a relative link from where its own file used to be."""
        if written.startswith("/"):
            return
        is_plain = page_of(absolute(page.parent / written)) == page_of(old)
        relative = written if is_plain else os.path.relpath(old, page.parent)
        for former in history.former_paths(page):
            if former.parent == page.parent:
                continue
            meant = absolute(former.parent / relative)
            if found := meant if self._disk.has(meant) else self._same_page(meant):
                yield Guess(found, 1.0, "it was right before the linking file moved")
                return
            if renamed := list(self._renamed(history, meant)):
                yield from renamed
                return

    def _renamed(self, history: History, old: Path) -> Iterator[Guess]:
        for gone in (tracked := self._tracked(history, old)):
            if (rename := history.renamed(gone)) and self._disk.has(rename.path):
                needed = _SIMILARITY_OF_HTML if gone.suffix == ".html" else _SIMILARITY_OF_SOURCES
                is_sure = rename.similarity >= needed or page_of(gone).name == page_of(rename.path).name
                yield Guess(rename.path, 1.0 if is_sure else LIKELY, "git records the rename")
        if not tracked and not old.suffix and (folder := _renamed_folder(history, old)) and self._disk.has(folder):
            yield Guess(folder, 1.0, "git records the rename")

    def _tracked(self, history: History, old: Path) -> list[Path]:
        """List the files that git has seen leave, and that a link to `old` can have meant."""
        if old in history.departures:
            return [old]
        stems = (f"{page_of(old)}{ending}" for ending in ("", "/index", "/_index", "/README"))
        names = (Path(stem + suffix) for stem in stems for suffix in PAGE_SUFFIXES)
        if found := [name for name in names if name in history.departures]:
            return found
        # A page's address may differ from its path, as `guides/first-steps` does from `02_guides/01_first_steps.md`.
        alike = self._departures_by_address(history).get(_address_key(old), [])
        return alike if len(alike) == 1 and old.suffix in ("", ".html") else []

    def _same_page(self, path: Path) -> Path | None:
        namesakes = self._by_name.get(page_of(path).name.lower(), [])
        return next((file for file in namesakes if page_of(file) == page_of(path)), None)

    def _namesake(self, old: Path, fragment: str) -> Guess | None:
        namesakes = [file for file in self._by_name.get(page_of(old).name.lower(), []) if is_same_type(old, file)]
        # The name of the top folder is an accident of the checkout, and not that of its README.
        namesakes = [file for file in namesakes if page_of(file) not in self._searched or page_of(file) == page_of(old)]
        exact = [file for file in namesakes if file.name.lower() == old.name.lower()]
        found = {self._redirect_pages.get(file, file) for file in exact or namesakes}
        if len(found) != 1 or (new := found.pop()) is None:
            return None
        if page_of(new) == page_of(old) and old.suffix in PAGE_SUFFIXES:
            is_sure = old.name not in INDEX_FILES or old.suffix == new.suffix
        else:
            has_its_name = bool(exact or not old.suffix) and old.name not in INDEX_FILES
            is_supported = self._is_same_branch(old, new) or Mentions(fragments={fragment}).has_telling_fragments
            is_sure = has_its_name and is_supported and not is_another_version(old, new)
        return Guess(new, SURE if is_sure else LIKELY, "one file has that name")

    def _is_same_branch(self, old: Path, new: Path) -> bool:
        """Tell whether it went up or down, or its folder moved whole. A namesake next door may be another version."""
        before, after = page_of(old).parent, page_of(new).parent
        # The top is above every path, even one of another project, so at most one folder may have gone.
        went_up = before.is_relative_to(after) and self._disk.has(before.parent)
        return went_up or after.is_relative_to(before) or before.name == after.name

    def _claimants(self, old: Path) -> list[Guess]:
        """List the pages whose canonical link gives the old name. One that is alone, and not linked to, was renamed."""
        pages = self._by_canonical.get(page_of(old), set())
        renamed = (new for new in pages if new in self.clues.unlinked and not is_another_version(old, new))
        is_sure = len(pages) == 1 and any(renamed)
        return [Guess(page, SURE if is_sure else LIKELY, "its canonical link has that name") for page in sorted(pages)]

    def _history(self, page: Path) -> History:
        if (top := repository_of(page)) not in self._histories and top:
            try:
                self._histories[top] = read_history(top)
            except DataError as error:
                self._notice(f"repairs are made without git's record of renames: {error}")
                self._histories[top] = self._histories[None]
        return self._histories[top]

    @cached_property
    def _searched(self) -> set[Path]:
        return self._files.searched_folders()

    @cached_property
    def _nearby(self) -> list[Path]:
        return self._files.nearby()

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for file in self._nearby:
            by_name[page_of(file).name.lower()].append(file)
        return by_name

    @cached_property
    def _redirect_pages(self) -> dict[Path, Path | None]:
        """The pages that only redirect, each with the file that it leads to."""
        redirect_pages = {}
        for source, _ in self._resolved:
            site, page = source.generator, source.page
            if page and isinstance(site, StaticSite) and (end := site.redirect_from(page)):
                path = local_path(end)
                redirect_pages[page] = file_at(path) if path and self._disk.has(path) else None
        return redirect_pages

    @cached_property
    def _by_canonical(self) -> dict[Path, set[Path]]:
        """The pages by the name that their canonical link gives, which may be their old one."""
        by_canonical = defaultdict(set)
        for source, destinations in self._resolved:
            site, page = source.generator, source.page
            for (reference, kind), to in destinations.items():
                if kind == "canonical" and page and page not in self._redirect_pages:
                    named = local_path(to) or (isinstance(site, StaticSite) and site.file_for_url(reference.strip()))
                    if named:
                        by_canonical[page_of(Path(named))].add(page)
        return by_canonical

    @cached_property
    def _mentions(self) -> dict[Path, Mentions]:
        mentions: dict[Path, Mentions] = defaultdict(Mentions)
        for source, destinations in self._resolved:
            for link in source.scan.links if source.is_file else []:
                to = destinations[link.reference, link.kind]
                if isinstance(to, Missing | Target) and local_path(to) and not self._disk.has(to.address):
                    mentions[Path(to.address)].add(link.anchor, to.fragment)
        return mentions


def _departures_by_address(history: History) -> dict[tuple[str, ...], list[Path]]:
    by_address = defaultdict(list)
    for gone in history.departures:
        if gone.suffix in PAGE_SUFFIXES:
            by_address[_address_key(gone)].append(gone)
    return by_address


def _address_key(path: Path) -> tuple[str, ...]:
    return tuple(words_of(re.sub(r"^\d+[-_.]", "", part)) for part in page_of(path).parts)


def _renamed_folder(history: History, old: Path) -> Path | None:
    """Return the folder to which all the files of another went, with their names."""
    folders = set()
    for gone in history.departures:
        if str(gone).startswith(f"{old}{os.sep}") and (rename := history.renamed(gone)):
            depth = len(gone.parts) - len(old.parts)
            folders.add(rename.path.parents[depth - 1] if rename.path.parts[-depth:] == gone.parts[-depth:] else None)
    return folders.pop() if len(folders) == 1 else None
