"""Resolve the links of an mdBook.

Each chapter that `SUMMARY.md` lists becomes an `.html` file in the same place, and other kinds of file are copied.
A link is changed only in that `.md` becomes `.html`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from squeal.apps.check import references
from squeal.apps.check.disk import absolute, exists, files_under, is_file, text_of
from squeal.apps.check.generators.base import FINE, broken, missing, to_file, unknown
from squeal.apps.check.generators.common.config import listed, read_config, table_at
from squeal.apps.check.generators.common.gitignore import IGNORED, GitIgnored
from squeal.apps.check.generators.common.includes import Spliced, SplicingGenerator
from squeal.apps.check.generators.common.urlmap import UrlMap, joined_url
from squeal.apps.check.generators.mdbook.chapter import anchors, includes
from squeal.apps.check.records import Destination
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Lines, Occurrence, Scan
from squeal.formats.markup.markdown import read_markdown

_BUILT_IN = ("/print.html", "/toc.html", "/404.html", "/favicon.png", "/favicon.svg", "/fonts/*", "/FontAwesome/*")
# Preprocessors that add no chapter, no link and no heading.
_IS_HARMLESS = re.compile(
    r"admonish|alerts|emojicodes|gettext|graphviz|index|katex|last-changed|linkcheck|links|mermaid|open-on-gh|pagetoc"
    r"|plantuml|quiz|svgbob|tabs|toc"
).fullmatch
_OTHER_DIRECTIVE = re.compile(r"(?<!\\)\{\{\s*#(?!title)|^\{\{.*\}\}\s*$|<!--\s*cmdrun", re.MULTILINE)
_REDIRECT = re.compile(r"""^[ \t]*["'](?P<old>[^"'\n]+)["'][ \t]*=[ \t]*["'](?P<new>[^"'\n]+)["']""", re.MULTILINE)


class MdBook(SplicingGenerator):
    title = "mdBook"

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        settings = read_config(config)
        build, self._html = table_at(settings, "build"), table_at(settings, "output", "html")
        self._src = absolute(config.parent / str(table_at(settings, "book").get("src", "src")))
        self._summary = self._src / "SUMMARY.md"
        folders = (build.get("build-dir", "book"), self._html.get("theme", "theme"))
        self._not_sources = [absolute(config.parent / str(folder)) for folder in folders]
        self._redirects = {f"/{old.lstrip('/')}" for old in table_at(self._html, "redirect")}
        preprocessors = table_at(settings, "preprocessor")
        self._readme_is_index = build.get("use-default-preprocessors", True) or "index" in preprocessors
        self._preprocessors = " or ".join(name for name in preprocessors if not _IS_HARMLESS(name))
        self._ignored = GitIgnored(config.parent)
        self._sources: dict[Path, str] = {}  # of each chapter, with what it includes

    def owns(self, path: Path) -> bool:
        return path == self.config or (path.is_relative_to(self._src) and path.suffix in (".md", ".html"))

    def passes_over(self, path: Path) -> bool:
        if path in self._not_sources and not self._src.is_relative_to(path):
            return True
        return self.owns(path) and path.suffix == ".md" and path != self._summary and path not in self._chapters

    def scan(self, page: Path, text: str) -> Scan:
        if page == self.config:
            return Scan(list(self._redirect_targets(text)))
        if page.suffix != ".md":
            return super().scan(page, text)
        whole = Spliced(page, text, includes)
        chapter = read_markdown(whole.text)
        self.parts[page], self._sources[page] = whole.links_by_file(chapter), whole.text
        is_rewritten = self._preprocessors and _OTHER_DIRECTIVE.search(whole.text)
        more = f"the preprocessor {self._preprocessors} writes part of that page" if is_rewritten else None
        return Scan(self.parts[page].pop(page, []), anchors(chapter, whole.text), other_targets=more)

    def pages(self) -> Iterable[Path]:
        return self._chapters

    def why_not_checked(self, path: Path) -> str | None:
        is_unlisted = self.owns(path) and self.passes_over(path) and not self.is_included(path)
        return "mdBook builds only what SUMMARY.md lists" if is_unlisted else None

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if link.kind.startswith("include from "):
            return self._file(absolute(self._start(page, link) / link.reference))
        may_be_defined = link.kind == "undefined" and self._preprocessors
        if may_be_defined and (re.search(r"[.:`_]", link.reference) or self.scanned(page).other_targets):
            return unknown(f"the preprocessor {self._preprocessors} may define that label")
        return super().resolve(page, link)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        if page == self._summary:
            return self._file(absolute(self._src / path))
        if not (url := self._url_meant(page, link, path)):
            return unknown("it leads outside the book")
        built = re.sub(r"\.md$", ".html", url)
        if file := self._urls.source_of(built):
            return to_file(file, fragment)
        spellings = {built, f"{built}#{fragment}", f"{built}.html", f"{built.rstrip('/')}/index.html"}
        if spellings & self._redirects or self._is_built_in(built):
            return FINE
        source = self._src / re.sub(r"\.html$", ".md", url[1:])
        if source in self._ignored:
            return unknown(IGNORED)
        if self._preprocessors and re.search(r"[{}$@!]|^[^./]+$", path):
            return unknown(f"the preprocessor {self._preprocessors} may rewrite that link")
        if path.startswith("/") and "site-url" not in self._html and not path.endswith(".md"):
            return unknown("an absolute path can be checked only if book.toml gives site-url")
        if source in self._chapters and self._url_of(source) != built:
            return broken("mdBook builds README.md as index.html, so link to index.md")
        if is_file(source):
            return broken("SUMMARY.md does not list that file, so it is not built")
        return missing(source, fragment)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        if not (problem := super().fragment_problem(path, fragment)):
            return None
        if path in self._chapters and f"{self._url_of(path)}#{fragment}" in self._redirects:
            return None
        source, name = self._sources.get(path, ""), unquote(fragment)
        if name.startswith("admonition") and "```admonish" in source:
            return unknown("the preprocessor admonish names its notes")
        # Such an id is usually a prefix and a name that the page gives, as `r[a.b]` becomes `r-a.b`.
        given = re.escape(name.partition("-")[2] or name)
        if self._preprocessors and re.search(rf"""(?m)(?:^|[\["={{]){given}(?![\w-])""", source):
            return unknown(f"the preprocessor {self._preprocessors} may make that anchor")
        return problem

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        path, start = references.path_and_fragment(link.reference)[0], self._start(page, link)
        is_include = link.kind.startswith("include from ")
        if not (is_include or target.is_relative_to(self._src)):
            return None
        if target.suffix == ".md" and page != self._summary and not is_include:
            built = self._src / self._url_of(target)[1:]
            if path.endswith("/") and built.name == "index.html":
                return references.relative_reference(str(built.parent), str(start), path) + "/"
            target = built.with_suffix(Path(path).suffix if path.endswith((".md", ".html")) else "")
        if path.startswith("/"):
            return self._base + references.relative_reference(str(target), str(self._src), link.reference)
        return references.relative_reference(str(target), str(start), link.reference)

    def is_table_of_contents(self, path: Path) -> bool:
        return path == self._summary

    def add_page(self, path: Path) -> None:
        if path.is_relative_to(self._src):
            self._chapters[path] = None
            self._urls.add(self._url_of(path), path)

    @cached_property
    def _chapters(self) -> dict[Path, None]:
        """The files that are built, in order. A preprocessor may write the summary, and then all of them count."""
        if not self._summary.is_file() or "summary" in self._preprocessors:
            return dict.fromkeys(file for file in files_under(self._src) if file.suffix == ".md")
        names = [unquote(link.reference) for link in read_markdown(text_of(self._summary)).links]
        files = (absolute(self._src / name) for name in (*names, str(self._html.get("input-404", "404.md"))))
        return dict.fromkeys(file for file in files if file.is_relative_to(self._src) and is_file(file))

    @cached_property
    def _urls(self) -> UrlMap:
        urls, copied = UrlMap(), (file for file in self._src.rglob("*") if file.suffix != ".md" and file.is_file())
        for file in (*self._chapters, *copied):
            urls.add(self._url_of(file), file)
        if self._chapters:
            urls.add("/index.html", next(iter(self._chapters)))
        return urls

    @property
    def _base(self) -> str:
        return re.sub(r"^\w+://[^/]*", "", str(self._html.get("site-url", ""))).rstrip("/")

    def _url_of(self, file: Path) -> str:
        if file.suffix == ".md":
            is_index = self._readme_is_index and file.stem.lower() == "readme"
            file = file.with_name("index.html") if is_index else file.with_suffix(".html")
        return f"/{file.relative_to(self._src).as_posix()}"

    def _start(self, page: Path, link: Occurrence) -> Path:
        """Return the folder from which a link starts. Includes and redirects carry theirs in their kind."""
        return Path(link.kind.partition(" from ")[2] or page.parent)

    def _url_meant(self, page: Path, link: Occurrence, path: str) -> str | None:
        if path.startswith("/"):
            return joined_url("/", path.removeprefix(self._base)) if path.startswith(f"{self._base}/") else None
        return joined_url(self._url_of(self._start(page, link) / "index.html"), path)

    def _file(self, path: Path) -> Destination:
        return unknown(IGNORED) if not exists(path) and path in self._ignored else to_file(path)

    def _is_built_in(self, url: str) -> bool:
        extras = listed(self._html.get("additional-css")) + listed(self._html.get("additional-js"))
        return url[1:] in extras or any(fnmatch(url, pattern) for pattern in _BUILT_IN)

    def _redirect_targets(self, config: str) -> Iterator[Occurrence]:
        lines = Lines(config)
        for found in _REDIRECT.finditer(config):
            if table_at(self._html, "redirect").get(found["old"]) == found["new"] and not found["new"].startswith("#"):
                folder = self._src / found["old"].partition("#")[0].lstrip("/").rpartition("/")[0]
                yield lines.occurrence(found["new"], found.span("new"), "verbatim", kind=f"redirect from {folder}")
