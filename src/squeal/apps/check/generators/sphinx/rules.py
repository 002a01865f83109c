"""Present a Sphinx project to the checker. `Manual` reads it, and `CrossReferences` and `BuiltSite` judge links."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from squeal.apps.check import references
from squeal.apps.check.disk import exists, read, text_of
from squeal.apps.check.generators.base import FINE, Generator, unknown
from squeal.apps.check.generators.sphinx.built import BuiltSite
from squeal.apps.check.generators.sphinx.conf import Conf
from squeal.apps.check.generators.sphinx.cross_references import CrossReferences
from squeal.apps.check.generators.sphinx.generated import GeneratedContent
from squeal.apps.check.generators.sphinx.intersphinx import Intersphinx
from squeal.apps.check.generators.sphinx.manual import Manual
from squeal.apps.check.records import BROKEN, Destination, Missing, Target
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Lines, Occurrence, Scan
from squeal.errors import DataError
from squeal.formats.markup.markdown import label_key
from squeal.formats.markup.outline import Reference, normal_name

_SPHINX_SETTINGS = ("master_doc", "root_doc", "html_theme", "source_suffix", "exclude_patterns", "templates_path")


class Sphinx(Generator):
    title = "Sphinx"

    def __init__(self, config: Path, conf: Conf, root: Path) -> None:
        super().__init__(config)
        self._manual = Manual(conf, config, root)
        self._generated = GeneratedContent(self._manual)
        self._site = BuiltSite(self._manual, self._generated)
        intersphinx = Intersphinx(self._manual, lambda url: self.download(url))  # which is replaced later
        self._cross_references = CrossReferences(self._manual, self._generated, self._site, intersphinx)
        self._references: dict[Path, dict[tuple[str, str], Reference]] = {}

    @classmethod
    def recognise(cls, config: Path, names: Collection[str]) -> Self | None:
        if not config.is_file():
            return None
        folder = config.parent
        has_index = "index.rst" in names or "index.md" in names
        try:
            conf = Conf(read(config))
        except (SyntaxError, ValueError, RecursionError) as error:
            if has_index:
                raise DataError(f"cannot read {config}: {error}") from None
            return None  # any program may have a module of that name
        first = conf.text("root_doc") or conf.text("master_doc", "index")
        suffixes = (".rst", ".md", *conf.strings("source_suffix"))
        for root in (folder, folder / "source", folder / "src"):  # conf.py may be kept apart, and named with -c
            if any(exists(root / f"{first}{suffix}") for suffix in suffixes):
                return cls(config, conf, root)
        return cls(config, conf, folder) if any(name in conf for name in _SPHINX_SETTINGS) else None

    def owns(self, path: Path) -> bool:
        if path == self.config:
            return bool(self._site.absent_entries)
        return self._manual.is_page(path) and self._manual.is_readable(path)

    def passes_over(self, path: Path) -> bool:
        manual = self._manual
        is_output = (path / ".buildinfo").is_file()
        is_only_included = manual.root in path.parents and path in manual.includers and not manual.is_page(path)
        themes = (manual.root / folder for folder in manual.conf.strings("html_theme_path"))
        if path.suffix == ".html" and any(folder in path.parents for folder in themes):
            return True
        is_for_github = path.suffix == ".md"  # such as a README that conf.py excludes
        return (manual.is_excluded(path) and not is_for_github) or is_output or is_only_included

    def scan(self, page: Path, text: str) -> Scan:
        if page == self.config:
            return Scan([_entry_in(text, setting, entry) for setting, entry in self._site.absent_entries])
        return Scan(self._links(page, page, text), self._manual.outline(page).ids())

    def included(self, page: Path) -> Iterable[tuple[Path, list[Occurrence]]]:
        for part in sorted(self._manual.outline(page).parts) if page != self.config else ():
            if not self._manual.is_page(part):  # which is checked in its own right
                yield part, self._links(page, part, text_of(part))

    def _links(self, page: Path, file: Path, text: str) -> list[Occurrence]:
        lines, outline = Lines(text), self._manual.outline(page)
        own = (each for each in outline.references if each.file == file and each.span[0] < each.span[1])
        used = {normal_name(each.target) for each in outline.references if each.kind == "name"}
        written = {each.span: each for each in own if not _is_unused_target(each, used)}
        undefined = [each for each in outline.references if each.file == file and each.kind == "undefined"]
        links = [each.occurrence(lines, _kind(each)) for each in written.values()]
        links += [
            Occurrence(each.target, lines.number(each.span[0]), kind="undefined")
            for each in undefined
            if label_key(each.target) not in outline.definitions
        ]
        return sorted(links, key=lambda link: link.line)

    def _reference(self, page: Path, link: Occurrence) -> Reference:
        """Recall how a link is written. One that is not in the page is a repair that is being tried."""
        if page not in self._references:
            written = self._manual.outline(page).references
            self._references[page] = {(each.target, _kind(each)): each for each in written}
        known = self._references[page]
        if reference := known.get((link.reference, link.kind)):
            return reference
        alike = next(each for (_, kind), each in known.items() if kind == link.kind)
        return alike._replace(target=link.reference, folder=page.parent)

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if page == self.config:  # a link that needs what is absent fails in its own right
            return unknown(f"{link.kind} names a file or folder that is not there; Sphinx warns, and builds without it")
        destination = self._resolve_in(page, link)
        if _is_broken(destination):  # a file that is written to be included need not make sense alone
            for includer in self._manual.includers.get(page, ()):
                is_included = any(_kind(each) == link.kind for each in self._manual.outline(includer).references)
                if is_included and not _is_broken(self._resolve_in(includer, link)):
                    return FINE
        return destination

    def _resolve_in(self, page: Path, link: Occurrence) -> Destination:
        is_external = link.kind in ("markdown", "anchor") and self._manual.conf.get("myst_all_links_external")
        is_remote_image = link.kind == "image" and references.has_host_or_scheme(link.reference)
        if link.kind in ("url", "undefined") or is_external or is_remote_image:
            return super().resolve(page, link)
        destination = self._cross_references.resolve(page, self._reference(page, link))
        if _is_broken(destination) and (references.has_placeholder(link.reference) or "|" in link.reference):
            return unknown("a template or a substitution completes it")
        return destination

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        return self._site.resolve(page, path, fragment)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        if self._manual.is_page(path):
            return self._site.fragment_problem(path, fragment)
        return super().fragment_problem(path, fragment)

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        manual = self._manual
        if link.kind == "url":
            return self._site.spell(page, target)
        old = link.reference.partition("#")[0]
        scheme = next((each for each in ("project:", "path:") if old.startswith(each)), "")
        old = old.removeprefix(scheme)
        if link.kind in ("doc", "entry", "markdown") and not old.endswith(target.suffix) and manual.is_page(target):
            if old.endswith(".html"):
                return self._site.spell(page, target)
            target = target if old.endswith(tuple(manual.suffixes)) else manual.without_suffix(target)
        elif old.endswith(".*"):
            target = target.with_suffix(".*")
        folder = manual.root if old.startswith("/") else self._reference(page, link).folder
        new = references.relative_reference(str(target), str(folder), old)
        return scheme + (new if link.spelling and link.spelling.syntax == "markdown" else unquote(new))


def _entry_in(conf_text: str, setting: str, entry: str) -> Occurrence:
    """Find an entry of a setting in conf.py. One that is written elsewhere is put on the setting's line."""
    found = re.search(rf"""(?ms)^{setting}\b(?:.*?["']{re.escape(entry)}["'])?""", conf_text)
    return Occurrence(entry, Lines(conf_text).number(found.end() - 1) if found else 1, kind=setting)


def _kind(reference: Reference) -> str:
    """The checker resolves each reference once for each kind, and an object's meaning depends on its role."""
    return f"object {reference.via}" if reference.kind == "object" else reference.kind


def _is_unused_target(reference: Reference, used_names: set[str]) -> bool:
    """A target with a relative address is right only for the pages that use it, though others may include it too."""
    is_relative = not references.has_host_or_scheme(reference.target)
    return reference.via == "target" and is_relative and reference.words not in {"", *used_names}


def _is_broken(destination: Destination) -> bool:
    if isinstance(destination, Target):
        return destination.is_file and not exists(Path(destination.address))
    return isinstance(destination, Missing) or (destination is not None and destination.verdict in BROKEN)
