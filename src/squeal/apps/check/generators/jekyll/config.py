"""A Jekyll site's settings: its plug-ins, the files that it reads, and their default front matter."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from squeal.apps.check.disk import absolute, is_file, is_folder, published_files, text_if_any
from squeal.apps.check.generators.common.config import listed, read_config, table
from squeal.apps.check.generators.common.urlmap import normal_path
from squeal.errors import DataError

_OF_GITHUB_PAGES = {"jekyll-relative-links", "jekyll-optional-front-matter", "jekyll-readme-index"}
_MAKES_NO_PAGES = re.compile(
    r"(?:jekyll-)?(?:relative-links|optional-front-matter|readme-index|redirect-from|feed|sitemap|seo-tag|paginate|gist"
    r"|jemoji|mentions|avatar|include-cache|remote-theme|default-layout|titles-from-headings|github-metadata|toc|watch"
    r"|coffeescript|commonmark.*|sass-converter|last-modified-at|spaceship|target-blank|compose|theme-.*|github-pages)"
).fullmatch
_EXCLUDED = (
    "Gemfile",
    "Gemfile.lock",
    "node_modules",
    *(f"vendor/{name}" for name in ("bundle", "cache", "gems", "ruby")),
)


class Config:
    def __init__(self, path: Path) -> None:
        self.settings = settings = read_config(path)
        self.source = absolute(path.parent / str(settings.get("source") or "."))
        if not is_folder(self.source):
            raise DataError(f"cannot read {path}: its source, {self.source}, is not a folder")
        self.destination = absolute(path.parent / str(settings.get("destination") or "_site"))
        self.base = normal_path(f"{settings.get('baseurl') or ''}/")
        self.theme = settings.get("remote_theme") or settings.get("theme")
        self.permalink = str(settings.get("permalink") or "date")
        suffixes = str(settings.get("markdown_ext") or "markdown,mkdown,mkdn,mkd,md")
        self.markdown = tuple(f".{suffix.strip()}" for suffix in suffixes.split(","))
        given = settings.get("collections")
        collections = given if isinstance(given, dict) else dict.fromkeys(map(str, listed(given)))
        self.collections = {str(name): table(options) for name, options in collections.items()}
        self.collections["posts"] = {**self.collections.get("posts", {}), "output": True}

        gemfile = text_if_any(path.parent / "Gemfile") or text_if_any(path.parent.parent / "Gemfile")
        gems = re.findall(r"""^\s*gem\s*\(?["']([\w-]+)""", gemfile, re.MULTILINE)
        self.plugins = {*map(str, listed(settings.get("plugins")) + listed(settings.get("gems")))}
        self.plugins.update(gem for gem in gems if gem.startswith("jekyll-"))
        # A site that does not install Jekyll for itself is most likely built by GitHub.
        self.is_on_github = "github-pages" in gems or not any(gem.startswith("jekyll") for gem in gems)
        if self.is_on_github:
            self.plugins |= _OF_GITHUB_PAGES
        self.may_have_other_base = self.is_on_github and self.base == "/" and not is_file(self.source / "CNAME")

    def uses(self, plugin: str) -> bool:
        options = table(self.settings.get(plugin.replace("-", "_")))
        return f"jekyll-{plugin}" in self.plugins and options.get("enabled") is not False

    def extension(self) -> str | None:
        """Name a plug-in that may make pages of its own."""
        folder = self.source / str(self.settings.get("plugins_dir") or "_plugins")
        scripts = (file for _, file in published_files(folder) if re.search("Generator|Hooks", text_if_any(file)))
        gems = (name for name in sorted(self.plugins) if not _MAKES_NO_PAGES(name) and name != self.theme)
        return next(gems, None) or next((file.name for file in scripts), None)

    def is_excluded(self, name: str) -> bool:
        """Tell whether the settings leave out a file or folder, which is given by its path in the source."""
        patterns = (*_EXCLUDED, *map(str, listed(self.settings.get("exclude"))))
        return not self.is_included(name) and any(_covers(pattern, name) for pattern in patterns)

    def is_included(self, name: str) -> bool:
        patterns = [str(each).strip("/") for each in listed(self.settings.get("include", ".htaccess"))]
        return any(fnmatchcase(each, pattern) for pattern in patterns for each in (name, name.rpartition("/")[2]))

    def defaults(self, name: str, kind: str) -> dict[str, Any]:
        """Return the front matter that `defaults` gives a file. A longer path wins, and then a scope with a type."""
        matching = []
        for default in map(table, listed(self.settings.get("defaults"))):
            scope = table(default.get("scope"))
            path = str(scope.get("path") or "").strip("/").removeprefix(".")
            if scope.get("type", kind) == kind and (not path or _covers(path, name)):
                matching.append(((len(path), "type" in scope), table(default.get("values"))))
        return {key: value for _, values in sorted(matching, key=lambda each: each[0]) for key, value in values.items()}


def _covers(pattern: str, name: str) -> bool:
    pattern = pattern.removeprefix("./").strip("/")
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")
