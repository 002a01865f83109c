"""The files that MkDocs builds, and the address of each."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatch
from pathlib import Path

from squeal.apps.check.disk import published_files
from squeal.apps.check.generators.common.config import table
from squeal.apps.check.generators.common.gitignore import matcher
from squeal.apps.check.generators.common.urlmap import UrlMap
from squeal.apps.check.generators.mkdocs.settings import Settings, text, texts

MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")


class Site:
    """The files of a site. A file's `name` is its path from `docs_dir`, less any language of the i18n plug-in."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        own_patterns = (text(settings.values.get(key)) for key in ("exclude_docs", "draft_docs"))
        self._is_excluded = matcher("\n".join((".*", "/templates/", *own_patterns)))
        self._excluded_globs = texts(settings.plugins.get("exclude", {}).get("glob"))
        self._default_language, self._languages = _languages(settings)
        # Version 1 of the plug-in, which lists its languages, builds a site for each, and the default one at the top.
        listed = settings.plugins.get("i18n", {}).get("languages")
        self._builds_languages_apart = isinstance(listed, list) and bool(self._default_language)
        self._files: dict[tuple[str, str], Path] = {}
        self._urls = UrlMap()
        for _, file in published_files(settings.docs, skipping=[".git"]):
            if not self.leaves_out(file):
                self._files[self._language_and_name(file)] = file
                self._urls.add(self._url_for(self._language_and_name(file)[1]), file)
        self._redirects = UrlMap()
        for name in table(settings.plugins.get("redirects", {}).get("redirect_maps")):
            self._redirects.add(self._url_for(str(name).lstrip("/")), Path())
        if settings.custom_dir:
            for name, file in published_files(settings.custom_dir, skipping=[".git"]):
                self._urls.add(f"/{name}", file)

    def leaves_out(self, file: Path) -> bool:
        """Tell whether a file in `docs_dir` is kept out of the site."""
        name = file.relative_to(self._settings.docs).as_posix()
        if file.name == "README.md" and file.with_name("index.md").is_file():
            return True
        return self._is_excluded(name) or any(fnmatch(name, glob) for glob in self._excluded_globs)

    def file_at(self, path: Path, page: Path) -> Path | None:
        """Find the file that a page means by a path: in its own language, or else in the default one."""
        if not path.is_relative_to(self._settings.docs):
            return None
        named, name = self._language_and_name(path)
        language = self._language_of(page) or self._default_language
        if not (named and self._builds_languages_apart and page.is_relative_to(self._settings.docs)):
            return self._in_language(named or language, name) or self._in_language(language, name)
        file = self._in_language(language, name) if named in (language, self._default_language) else None
        # A language's folder stands for whichever is being built. A suffix names one file, which must be in the build.
        return file if file == path or path.is_relative_to(self._settings.docs / named) else None

    def served_at(self, url: str) -> Path | None:
        first, _, rest = url[1:].partition("/")
        has_folder = first in self._languages and not (first == self._default_language and self._builds_languages_apart)
        language, url = (first, f"/{rest}") if has_folder else (self._default_language, url)
        file = self._urls.source_of(url)
        if not (file and self._languages and file.is_relative_to(self._settings.docs)):
            return file
        own = self._in_language(language, self._language_and_name(file)[1])
        return own if own or self._builds_languages_apart else file

    def serves_an_end_of(self, url: str) -> bool:
        """Tell whether an address works without its first folders, which may be a version or a project's name."""
        return any(self.served_at(url[slash.start() :]) for slash in re.finditer(r"(?<=.)/(?=.)", url))

    def is_redirected(self, url: str) -> bool:
        return bool(self._redirects.source_of(url))

    def url_of(self, file: Path) -> str:
        language, name = self._language_and_name(file)
        return (f"/{language}" if language not in ("", self._default_language) else "") + self._url_for(name)

    def has_file_named(self, name: str) -> bool:
        """Look for a file by the end of its path, as plug-ins for wiki-style links do."""
        endings = (f"/{name}".lower(), f"/{name}.md".lower())
        return any(file.as_posix().lower().endswith(endings) for file in self._files.values())

    def pages(self) -> list[Path]:
        return [file for file in self._files.values() if file.suffix in MARKDOWN]

    def _in_language(self, language: str, name: str) -> Path | None:
        files = (self._files.get((each, name)) for each in (language, "", self._default_language))
        return next(filter(None, files), None)

    def _url_for(self, name: str) -> str:
        stem, suffix = posixpath.splitext(name)
        is_notebook = suffix in (".ipynb", ".py") and {"mkdocs-jupyter", "mknotebooks"} & self._settings.plugins.keys()
        if suffix not in MARKDOWN and not is_notebook:
            return f"/{name}"
        folder, last = posixpath.split(f"/{stem}")
        if last in ("index", "README"):
            return posixpath.join(folder, "" if self._settings.directory_urls else "index.html")
        return f"/{stem}/" if self._settings.directory_urls else f"/{stem}.html"

    def _language_of(self, page: Path) -> str:
        return self._language_and_name(page)[0] if page.is_relative_to(self._settings.docs) else ""

    def _language_and_name(self, path: Path) -> tuple[str, str]:
        """Take the language out of `fr/a.md` or `a.fr.md`."""
        name = path.relative_to(self._settings.docs).as_posix()
        first, _, rest = name.partition("/")
        if first in self._languages:
            return first, rest
        stem, suffix = posixpath.splitext(name)
        plain, _, language = stem.rpartition(".")
        return (language, plain + suffix) if language in self._languages else ("", name)


def _languages(settings: Settings) -> tuple[str, set[str]]:
    """Return the default language and all of them, from either version of the i18n plug-in's options."""
    options = settings.plugins.get("i18n", {})
    listed = options.get("languages")
    if not isinstance(listed, list):
        return text(options.get("default_language")), set(table(listed))
    default = next((text(each.get("locale")) for each in map(table, listed) if each.get("default")), "")
    return default, {text(each.get("locale")) for each in map(table, listed)} - {""}
