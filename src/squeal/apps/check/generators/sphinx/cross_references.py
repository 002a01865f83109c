"""Resolve the references that Sphinx looks up itself: documents, files, labels, terms and names."""

from __future__ import annotations

import builtins
import re
import sys
from pathlib import Path
from urllib.parse import unquote

from squeal.apps.check import references
from squeal.apps.check.disk import exists
from squeal.apps.check.generators.base import FINE, broken, missing, to_file, unknown
from squeal.apps.check.generators.sphinx.built import BuiltSite
from squeal.apps.check.generators.sphinx.generated import GeneratedContent
from squeal.apps.check.generators.sphinx.intersphinx import ANY_TYPE, Intersphinx
from squeal.apps.check.generators.sphinx.manual import Manual, any_glob, reference_key
from squeal.apps.check.generators.sphinx.misspellings import intended_name
from squeal.apps.check.records import Destination, Missing, Target
from squeal.apps.health import Diagnosis
from squeal.errors import DataError
from squeal.formats.markup.outline import Reference, normal_name

_OF_ANOTHER_PROJECT = unknown("it refers to another project, through intersphinx")
_OF_CODE = unknown("it refers to a code object, or has a role that only the build resolves")
_SMALLEST_FAMILY = 3  # of undefined labels with one beginning
_IN_PYTHON = frozenset(dir(builtins)) | sys.stdlib_module_names
_SPECIAL_ENTRIES = ("self", "genindex", "modindex", "py-modindex", "search")
_EXTERNAL_ROLE = re.compile(r"external(?:\+(?P<project>[^:]+))?:(?:std:)?(?P<role>doc|ref|term)").fullmatch
_IS_A_PATH = re.compile(
    r"[^#]*/|[^#]+\.(?:md|rst|txt|ipynb|html?|pdf|png|jpe?g|gif|svg|py|ya?ml|toml|zip|csv)(?:#|$)", re.IGNORECASE
).match


class CrossReferences:
    def __init__(self, manual: Manual, generated: GeneratedContent, site: BuiltSite, intersphinx: Intersphinx) -> None:
        self._manual, self._generated, self._site = manual, generated, site
        self._intersphinx = intersphinx

    def resolve(self, page: Path, reference: Reference) -> Destination:
        manual, target = self._manual, reference.target
        match reference.kind:
            case "doc":
                return self._doc(reference)
            case "entry" if target in _SPECIAL_ENTRIES:
                return FINE
            case "entry":
                return self._document(manual.without_suffix(manual.document_path(target, reference.folder)))
            case "glob":
                return self._glob(manual.document_path(target, reference.folder))
            case "file":
                return self._file(manual.path(target, reference.folder))
            case "image":
                return self._image(reference)
            case "label" | "term":
                return self._in_the_manual(reference.kind, target)
            case "name":
                return self._name(page, reference)
            case "markdown" | "anchor":
                return self._markdown(page, reference)
            case "any" if self._is_defined(reference.folder, target):
                return FINE
        return self._role(reference)

    def _role(self, reference: Reference) -> Destination:
        pattern = next(iter(self._manual.conf.strings_within("extlinks", reference.via)), "")
        if pattern.startswith(("http://", "https://")) and "%s" in pattern:
            return references.absolute_url(pattern.replace("%s", reference.target).replace("%%", "%"))
        if reference.via.startswith("auto"):
            return unknown("the links in docstrings are not checked")
        if external := _EXTERNAL_ROLE(reference.via):
            type = external["role"].replace("ref", "label")
            return self._intersphinx.find_in(external["project"], type, reference.target) or _not_elsewhere(type)
        return _OF_ANOTHER_PROJECT if reference.via.startswith("external") else _OF_CODE

    def _doc(self, reference: Reference) -> Destination:
        path = self._manual.document_path(reference.target, reference.folder)
        if path not in self._manual.documents and self._intersphinx.names_a_project(reference.target):
            return self._intersphinx.find("doc", reference.target) or _not_elsewhere("doc")
        if self._manual.is_page(path):
            return broken("a document is named without its suffix")
        found = self._document(path)
        is_local = reference.target.startswith(("/", "."))
        if isinstance(found, Missing) and not is_local:
            elsewhere = self._intersphinx.find("doc", reference.target)
            names = map(self._manual.name, self._manual.documents.values())
            if elsewhere and (elsewhere == FINE or not intended_name(reference.target, names)):
                return elsewhere
        return found

    def _document(self, path: Path) -> Destination:
        if page := self._manual.documents.get(path):
            return to_file(page)
        if maker := self._generated.maker_of_file(path):
            return unknown(maker)
        if file := next(filter(exists, (Path(f"{path}{suffix}") for suffix in self._manual.suffixes)), None):
            if any(map(self._manual.is_excluded, (file, *file.parents))):
                return broken("conf.py excludes that document")
            return unknown("that document is in a folder that is not read")
        return missing(path, reason="no such document")

    def _glob(self, path: Path) -> Destination:
        try:
            pattern = any_glob([path.relative_to(self._manual.root).as_posix()])
        except (ValueError, DataError):
            return broken("no document matches")
        if any(pattern.fullmatch(self._manual.name(page)) for page in self._manual.documents.values()):
            return FINE
        maker = self._generated.maker_of_file(path)
        return unknown(maker) if maker else broken("no document matches")

    def _file(self, path: Path) -> Destination:
        maker = not exists(path) and self._generated.maker_of_file(path)
        return unknown(maker) if maker else to_file(path)

    def _image(self, reference: Reference) -> Destination:
        target = reference.target.replace("\\ ", " ")
        path = self._manual.path(unquote(target) if reference.syntax == "markdown" else target, reference.folder)
        if path.suffix == ".*" and exists(path.parent):  # each builder takes the type that suits it
            path = next((file for file in sorted(path.parent.glob("*.*")) if file.stem == path.stem), path)
        return self._file(path)

    def _in_the_manual(self, type: str, target: str) -> Diagnosis:
        """Judge a label or a term. One that could come from elsewhere is broken only if it was surely meant as ours."""
        manual, generated, name = self._manual, self._generated, reference_key(target)
        own_names = manual.labels if type == "label" else manual.terms
        if name in own_names:
            return FINE
        if generated.has_in_code(type, name):
            return unknown(f"that {type} is in a docstring or a notebook, which the build may include")
        elsewhere = self._intersphinx.find(type, target)
        if elsewhere == FINE or self._intersphinx.names_a_project(target):
            return elsewhere or _not_elsewhere(type)
        maker = generated.maker_of(type, name)
        doubt = unknown(f"{maker} may define that {type}") if maker else elsewhere
        if not doubt:
            near = intended_name(name, own_names)
            return broken(f"no such {type}" + (f", but there is `{near}`" if near else ""), "undefined_label")
        if maker and name in manual.arguments:
            return doubt
        near = intended_name(name, own_names, only_typos=type == "term")
        if near and not (maker and self._begins_a_family(near)):
            return broken(f"no such {type}, but there is `{near}`", "undefined_label")
        if type == "label" and name in generated.repository.past_labels:
            return broken("no such label: git shows that it was removed", "undefined_label")
        return doubt

    def _begins_a_family(self, label: str) -> bool:
        """Tell whether several undefined labels begin with this one, as those that a program makes often do."""
        used = {reference_key(each.target) for each in self._manual.references if each.kind in ("label", "markdown")}
        return sum(name.startswith(label) for name in used - self._manual.labels) >= _SMALLEST_FAMILY

    def _name(self, page: Path, reference: Reference) -> Diagnosis:
        outline, conf, name = self._manual.outline(page), self._manual.conf, normal_name(reference.target)
        if name in outline.names or name in outline.labels or name in map(normal_name, outline.titles):
            return FINE
        if outline.unread:
            return unknown(f"the included file {outline.unread[0]} cannot be read")
        if conf.is_computed("rst_prolog") or conf.is_computed("rst_epilog"):
            return unknown("conf.py computes a prolog or epilog, which may define that target")
        if reference.via:
            return unknown(f"the content of `{reference.via}` may not be reStructuredText")
        if any(each.startswith("auto") for each in outline.directives) and self._generated.is_target_in_code(name):
            return unknown("a docstring may define that target")
        if self._generated.rewrites_sources:
            return unknown("the build rewrites the sources, and may define that target")
        return broken("the page has no target or section of that name", "undefined_label")

    def _is_defined(self, folder: Path, target: str) -> bool:
        manual, name = self._manual, reference_key(target)
        return name in manual.labels or name in manual.terms or manual.document_path(target, folder) in manual.documents

    def _markdown(self, page: Path, reference: Reference) -> Destination:
        """MyST tries a destination as a file, and then as the name of anything at all."""
        manual, target = self._manual, reference.target.removeprefix("project:")
        if target.startswith("path:"):
            return self._file(manual.path(unquote(target.removeprefix("path:")), reference.folder))
        if references.has_host_or_scheme(target) and not self._is_defined(reference.folder, target):
            return self._with_scheme(target)
        written, _, fragment = target.partition("#")
        if not written:
            problem = self._site.markdown_fragment_problem(page, fragment)
            return self._any_name(reference, unquote(fragment), problem) if problem else FINE
        path = manual.path(unquote(written), reference.folder)
        if document := path if manual.is_page(path) else manual.documents.get(path):
            return (fragment and self._site.markdown_fragment_problem(document, fragment)) or to_file(document)
        if exists(path) and path.is_file():
            is_document = path.name.endswith(tuple(manual.suffixes))
            return broken("that file is not one of the manual's documents") if is_document else to_file(path)
        if not _IS_A_PATH(target):
            return self._any_name(reference, unquote(target), missing(path, fragment, "no such document or label"))
        if self._is_defined(reference.folder, unquote(target)):
            return FINE
        if maker := self._generated.maker_of_file(path):
            return unknown(maker)
        built = self._site.resolve(page, unquote(written), fragment)
        if isinstance(built, Target) or built == FINE or written.endswith((".html", "/")):
            return built
        return missing(path, fragment)

    def _with_scheme(self, target: str) -> Destination:
        scheme = target.partition(":")[0]
        if scheme == "inv" or scheme in self._manual.conf.strings("intersphinx_mapping"):
            return _OF_ANOTHER_PROJECT
        if scheme in ("http", "https", "ftp", "mailto") or target.startswith("//"):
            return references.absolute_url(target)
        return unknown("myst_url_schemes or an extension may give that scheme a meaning")

    def _any_name(self, reference: Reference, name: str, problem: Diagnosis | Missing) -> Destination:
        """Judge the name in a link that no file or heading answers."""
        if self._is_defined(reference.folder, name):
            return FINE
        if self._may_be_an_object(name):
            return _OF_CODE
        # Authors write `[words](#name)` for a heading of the page, and reach other projects in other ways.
        if reference.kind == "anchor" and ":" not in name and not self._generated.has_in_code("label", name):
            return problem
        neighbours = (path.name for path in self._manual.documents if path.parent == reference.folder)
        if intended_name(name, neighbours, only_typos=True) and not self._generated.has_in_code("label", name):
            return problem
        as_label = self._in_the_manual("label", name)
        if as_label.verdict in ("unknown", FINE.verdict):
            return as_label
        return FINE if self._intersphinx.find(ANY_TYPE, name) == FINE else problem

    def _may_be_an_object(self, name: str) -> bool:
        """Tell whether a name may be that of some code which this manual or another describes."""
        if normal_name(name) in self._manual.arguments:
            return True
        first, *rest = name.split(".")
        if not all(map(str.isidentifier, (first, *rest))):
            return False
        if self._generated.describes_code:
            described = (re.split(r"\W", argument) for argument in self._manual.arguments)
            if first in self._generated.repository.names_in_code or any(first.lower() in words for words in described):
                return True
        may_be_elsewhere = self._intersphinx.is_used and bool(rest or first in _IN_PYTHON)
        return may_be_elsewhere and self._intersphinx.find_in(None, ANY_TYPE, name) is not None


def _not_elsewhere(type: str) -> Diagnosis:
    if type == "doc":
        return broken("intersphinx finds no such document")
    return broken(f"intersphinx finds no such {type}", "undefined_label")
