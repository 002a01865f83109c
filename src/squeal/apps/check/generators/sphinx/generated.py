"""Tell which pages and labels the build may add to the sources, from docstrings, extensions and scripts."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from squeal.apps.check.disk import absolute, exists, files_under
from squeal.apps.check.generators.common.gitignore import IGNORED, GitIgnored
from squeal.apps.check.generators.sphinx.made_labels import MadeLabels
from squeal.apps.check.generators.sphinx.manual import Manual
from squeal.apps.check.generators.sphinx.repository import Repository
from squeal.formats.markup.directives import WITHOUT_OWN_IDS, describes_an_object

# Extensions that make no labels, beyond those written in the pages and in docstrings.
_MAKES_NO_LABELS = re.compile(
    r"sphinx\.ext\.|myst_|recommonmark|m2r|nbsphinx|numpydoc|autoapi|autodoc2|notfound|hoverxref|furo|alabaster"
    r"|.*(?:theme|copybutton|opengraph|redirects|rediraffe|sitemap|tabs|design|panels|togglebutton|issues|favicon"
    r"|towncrier|mermaid|spelling|jquery|typehints|programoutput|log_cabinet|prompt|last_updated|highlighting|trio"
    r"|lint|pygments|dark_mode|youtube|video|svg|plantuml|mdinclude|emoji|search|removed_in|converter|codeautolink)"
).match
_LABELS_IN_CODE = re.compile(r"""\.\. _|note_explicit_target|anonlabels|["']labels["']|\.labels\b|\)=\\n""").search
_OUTPUT_SETTINGS = ("apidoc_output_dir", "apidoc_modules", "exhale_args", "automodapi_toctreedirnm")
_DEFAULT_OUTPUT = {  # by extension: the setting that names its folder, and the default
    "autoapi.extension": ("autoapi_root", "autoapi"),
    "autodoc2": ("autodoc2_output_dir", "apidocs"),
    "sphinxcontrib.apidoc": ("apidoc_output_dir", "api"),
    "sphinx_automodapi.automodapi": ("automodapi_toctreedirnm", "api"),
    "sphinxcontrib.collections": ("collections_target", "_collections"),
    "sphinx_tags": ("tags_output_dir", "_tags"),
}
_BUILD_SCRIPTS = ("Makefile", "tox.ini", "noxfile.py", ".readthedocs.yml", ".readthedocs.yaml")
_WRITES_FILES = re.compile(r"write|copy|symlink|\b(?:cp|ln) |mkdir|makedirs|subprocess|apidoc|retrieve|\.PHONY").search


class GeneratedContent:
    def __init__(self, manual: Manual) -> None:
        self._manual, self._conf = manual, manual.conf
        self.repository = Repository(manual.root)
        self._made_labels = MadeLabels(manual, self.repository)
        self._ignored = GitIgnored(manual.conf_file.parent)

    def maker_of(self, type: str, name: str) -> str | None:
        """Name something in the build that may define a label or a term which no file shows."""
        if self._conf.is_computed("extensions"):
            return "an extension that conf.py computes"
        for extension, code in self._labelling_extensions.items():
            if code is None or type != "label" or self._made_labels.may_come_from(code, name):
                return f"the extension {extension}"
        return self._maker_of_any_label

    @cached_property
    def _labelling_extensions(self) -> dict[str, str | None]:
        """The extensions that may make labels, each with its source if the repository has that."""
        names = sorted(filterfalse(_MAKES_NO_LABELS, self._manual.extensions)) if self._has_generated_content else []
        sources = {name: self.repository.module_text(name) for name in names}
        return {name: code for name, code in sources.items() if code is None or _LABELS_IN_CODE(code)}

    @cached_property
    def _maker_of_any_label(self) -> str | None:
        if any(_LABELS_IN_CODE(text) and _WRITES_FILES(text) for text in self._scripts):
            return "a script of the build"
        if self._conf.is_computed("rst_prolog") or self._conf.is_computed("rst_epilog"):
            return "a prolog or epilog that conf.py computes"
        for reference in self._manual.references:
            if reference.via == "automodule" and not self.repository.has_module(reference.target):
                return f"a docstring of {reference.target.partition('.')[0]}"
        file = next(filterfalse(self._is_output, self._generated_files), None)
        return f"the generated file {file.name}" if file else None

    @cached_property
    def _generated_files(self) -> list[Path]:
        """The pages and included files that the manual lacks, and that the build may write."""
        manual = self._manual
        parts = (each for each in manual.references if each.kind == "entry" or each.via == "include")
        paths = dict.fromkeys(manual.path(each.target, each.folder) for each in parts if each.kind != "url")
        absent = (path for path in paths if path not in manual.documents and not exists(path))
        return [path for path in absent if self.maker_of_file(path)]

    @property
    def _has_generated_content(self) -> bool:
        """An extension defines labels in the pages that it writes, or with directives of its own."""
        unfamiliar = filterfalse(describes_an_object, self._manual.directives - WITHOUT_OWN_IDS)
        return any(unfamiliar) or bool(self._generated_files or self._output_folders)

    @cached_property
    def reads_docstrings(self) -> bool:
        has_directives = any(name.startswith("auto") for name in self._manual.directives)
        return has_directives or bool(self._output_folders) or any("apidoc" in text for text in self._scripts)

    @cached_property
    def describes_code(self) -> bool:
        return self.reads_docstrings or bool(self._manual.directives - WITHOUT_OWN_IDS)

    @cached_property
    def rewrites_sources(self) -> bool:
        return any("source-read" in text for text in self._scripts)

    def has_in_code(self, type: str, name: str) -> bool:
        """Tell whether a docstring, a notebook or a gallery's script defines a label or a term."""
        has_notebooks = not all(map(self._manual.is_readable, self._manual.documents.values()))
        if not (self.reads_docstrings or has_notebooks):
            return False
        repository = self.repository
        if type == "term":
            return name in repository.terms_in_code
        if self._manual.may_use("sphinx.ext.autosectionlabel") and name.rpartition(":")[2] in repository.titles_in_code:
            return True
        return name in repository.labels_in_code

    def is_target_in_code(self, name: str) -> bool:
        return name in self.repository.labels_in_code or name in self.repository.titles_in_code

    def maker_of_file(self, path: Path) -> str | None:
        """Say what may write a file that is not there."""
        if self._is_output(path):
            return "an extension writes the files of that folder"
        if "rst.linker" in self._manual.extensions and path.stem.endswith(" (links)"):
            return "rst.linker writes that file"
        if not self._manual.root.is_relative_to(path) and self._is_named_by_a_script(path):
            return "a script of the build may write that file"
        if any(Path(f"{path}{suffix}") in self._ignored for suffix in ("", *self._manual.suffixes)):
            return IGNORED
        return None

    def _is_output(self, path: Path) -> bool:
        return any(folder in path.parents for folder in self._output_folders)

    def _is_named_by_a_script(self, path: Path) -> bool:
        names = [path.name] if path.suffix else [path.name + suffix for suffix in self._manual.suffixes]
        for folder in path.parents:
            if exists(folder):
                break
            names.append(folder.name)
        mention = re.compile(rf"""(?<![\w.-])(?:{"|".join(map(re.escape, names))})(?![\w.-])""")
        is_module = path.name == "modules" or self.repository.has_module(path.name)
        return any(mention.search(text) or (is_module and "apidoc" in text) for text in self._writing_scripts)

    @cached_property
    def _output_folders(self) -> set[Path]:
        conf, root = self._conf, self._manual.root
        names = [name for setting in _OUTPUT_SETTINGS for name in conf.strings_within(setting)]
        names += [conf.text(*default) for name, default in _DEFAULT_OUTPUT.items() if name in self._manual.extensions]
        if "sphinx_gallery.gen_gallery" in self._manual.extensions:
            names += conf.strings_within("sphinx_gallery_conf", "gallery_dirs") or ["auto_examples"]
        folders = {root / name for name in names if name and "\n" not in name}
        folders.update(folder for outline in self._manual.outlines.values() for folder in outline.generated_folders)
        return {folder for folder in map(absolute, folders) if folder.is_relative_to(root)}

    @cached_property
    def _scripts(self) -> list[str]:
        """The text of the programs that a build may run, without their comments and conf.py's plain settings."""
        root, top = self._manual.root, self.repository.top
        nearby = files_under(root, leave_out=lambda path: path.name == "_build")
        files = [file for file in nearby if file.suffix in (".py", ".sh")]
        files += [folder / name for folder in {root, root.parent, top} for name in _BUILD_SCRIPTS]
        texts = [self.repository.text(file) for file in files if file.is_file() and file != self._manual.conf_file]
        return [self._conf.code, *(re.sub(r"(?m)^\s*#.*", "", text) for text in texts)]

    @cached_property
    def _writing_scripts(self) -> list[str]:
        return [text for text in self._scripts if _WRITES_FILES(text)]
