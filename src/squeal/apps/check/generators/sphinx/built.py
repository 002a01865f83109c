"""Judge the addresses and fragments that reach the built pages just as they are written."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from squeal.apps.check.disk import absolute, exists
from squeal.apps.check.generators.base import FINE, broken, missing, to_file, unknown
from squeal.apps.check.generators.common.config import parse_front_matter, table_at
from squeal.apps.check.generators.common.urlmap import UrlMap, joined_url, relative_url
from squeal.apps.check.generators.sphinx.generated import GeneratedContent
from squeal.apps.check.generators.sphinx.manual import Manual
from squeal.apps.check.records import Destination, Missing
from squeal.apps.check.references import fragment_problem
from squeal.apps.health import Diagnosis
from squeal.formats.markup.directives import WITHOUT_OWN_IDS, describes_an_object
from squeal.formats.markup.outline import Outline, make_id, normal_name
from squeal.formats.markup.slugs import github_slug, numbered

_ALWAYS_BUILT = ("genindex", "search", "py-modindex", "objects.inv", "searchindex.js")
_COPIED_TO = {"html_extra_path": "/", "html_static_path": "/_static/"}
_MORE_PAGES = ("html_additional_pages", "rediraffe_redirects", "redirects")
_IS_MADE_BY_THE_BUILD = re.compile(
    r"/(?:_sources|_modules|_downloads)/|/_static/.*\.(?:css|js|woff2?)$|/(?:sitemap\.xml|404(?:\.html|/)?|\w+-\w*index\.html)$"
).match
_IS_NUMBERED = re.compile(r"(?:id|index-|footnote-|equation-|term-)\d+$|equation-").match
_IS_FOR_AN_OBJECT = re.compile(r"(?:module|cmdoption|envvar|confval|std|grammar-token|term)-|.*[._A-Z]").match

_OUTSIDE = unknown("it leads out of the site")
_NOT_COPIED = broken("that file is among the sources, but is not copied to the built site")


class BuiltSite:
    """The site as the html builder lays it out, and as dirhtml does. conf.py does not say which is used."""

    def __init__(self, manual: Manual, generated: GeneratedContent) -> None:
        self._manual, self._generated = manual, generated

    def resolve(self, page: Path, path: str, fragment: str) -> Destination:
        if path.startswith("/"):
            return unknown("an absolute path depends on where the site is served")
        name = self._manual.name(page)
        as_files = self._at(joined_url(f"/{name}.html", path), fragment)
        if not isinstance(as_files, Missing) and as_files != _OUTSIDE:
            return as_files
        if path.endswith((".html", *self._manual.suffixes)):  # its author does not use dirhtml
            return as_files
        as_folders = self._at(joined_url(_folder_url(name), path), fragment)
        return as_files if isinstance(as_folders, Missing) or as_folders == _NOT_COPIED else as_folders

    def spell(self, page: Path, target: Path) -> str | None:
        url = self._pages.url_of(target)
        return url and relative_url(f"/{self._manual.name(page)}.html", url)

    def _at(self, url: str | None, fragment: str) -> Destination:
        manual = self._manual
        if url is None:
            return _OUTSIDE
        if source := self._pages.source_of(url) or self._copied(url):
            return to_file(source, fragment)
        name = url.strip("/").removesuffix(".html")
        if name in _ALWAYS_BUILT or name in self._more_pages or url in self._images:
            return FINE
        if _IS_MADE_BY_THE_BUILD(url):
            return unknown("the theme or the build may provide that file")
        if manual.conf.is_computed("html_static_path" if url.startswith("/_static/") else "html_extra_path"):
            return unknown("conf.py computes which files are copied to the site")
        source = manual.root / name
        if maker := self._generated.maker_of_file(source):
            return unknown(maker)
        if exists(source) and source.is_file():
            return _NOT_COPIED
        return missing(source, fragment, "the built site has no such page or file")

    @cached_property
    def _pages(self) -> UrlMap:
        pages = UrlMap()
        for page in self._manual.documents.values():
            pages.add(f"/{self._manual.name(page)}.html", page)
            pages.add(_folder_url(self._manual.name(page)), page)
        return pages

    @cached_property
    def _more_pages(self) -> set[str]:
        conf = self._manual.conf
        names = [name for setting in _MORE_PAGES for name in conf.strings(setting)]
        if listing := conf.text("rediraffe_redirects"):
            names += re.findall(
                r"""(?m)^["']?([^\s"']+)""", self._generated.repository.text(self._manual.root / listing)
            )
        return {re.sub(r"\.(?:rst|md|html)$", "", name) for name in names}

    @cached_property
    def _images(self) -> set[str]:
        images = {f"/_images/{Path(each.target).name}" for each in self._manual.references if each.kind == "image"}
        branding = (self._manual.conf.text(setting) for setting in ("html_logo", "html_favicon"))
        return images | {f"/_static/{Path(file).name}" for file in branding}

    @cached_property
    def absent_entries(self) -> list[tuple[str, str]]:
        """The settings that name files to copy, each with an entry that is not there and that nothing may write."""
        conf, folder = self._manual.conf, self._manual.conf_file.parent
        entries = ((setting, entry) for setting in _COPIED_TO for entry in conf.strings_in_every_build(setting))
        places = {(setting, entry): absolute(folder / entry) for setting, entry in entries}
        return [key for key, place in places.items() if not exists(place) and not self._generated.maker_of_file(place)]

    def _copied(self, url: str) -> Path | None:
        for setting, prefix in _COPIED_TO.items():
            for entry in self._manual.conf.strings(setting) if url.startswith(prefix) else ():
                place, rest = absolute(self._manual.conf_file.parent / entry), url.removeprefix(prefix)
                if exists(file := place if rest == place.name and place.is_file() else place / rest):
                    return file
        return None

    def fragment_problem(self, page: Path, fragment: str) -> Diagnosis | None:
        outline = self._manual.outline(page)
        if not (problem := fragment_problem(outline.ids(), fragment)):
            return None
        if reason := self._other_ids(outline, unquote(fragment)):
            return unknown(reason)
        return problem

    def markdown_fragment_problem(self, page: Path, fragment: str) -> Diagnosis | None:
        """MyST also answers to labels, and to GitHub's slugs for the levels of heading that are configured."""
        outline, conf, name = self._manual.outline(page), self._manual.conf, unquote(fragment)
        depth = table_at(parse_front_matter(outline.front_matter), "myst").get("heading_anchors")
        depth = depth or conf.get("myst_heading_anchors") or (6 if conf.is_partial else 0)
        if name in _slugs(outline, depth if isinstance(depth, int) else 6) or normal_name(name) in outline.labels:
            return None
        problem = self.fragment_problem(page, fragment)
        if problem and "myst_heading_slug_func" in conf:
            return unknown("myst_heading_slug_func makes the anchors of headings")
        if problem and name in _slugs(outline, 6):
            return broken("myst_heading_anchors gives that level of heading no anchor", "missing_fragment")
        return problem

    def _other_ids(self, outline: Outline, name: str) -> str | None:
        """Say why a page may have an id that its text does not show."""
        if _IS_NUMBERED(name):
            return "the build numbers such anchors"
        if outline.unread:
            return f"the included file {outline.unread[0]} cannot be read"
        directives = sorted(outline.directives - WITHOUT_OWN_IDS)
        if unfamiliar := next((each for each in directives if not describes_an_object(each)), None):
            return f"`{unfamiliar}` may add anchors to that page"
        if directives and (_IS_FOR_AN_OBJECT(name) or any(name in each for each in outline.arguments)):
            return "the anchor may be that of a code object"
        if any(each.startswith("auto") for each in directives):
            repository = self._generated.repository
            if name in map(make_id, repository.labels_in_code | repository.titles_in_code):
                return "a docstring may provide that anchor"
        return None


def _folder_url(name: str) -> str:
    return f"/{name}/".removesuffix("/index/").rstrip("/") + "/"


def _slugs(outline: Outline, depth: int) -> set[str]:
    chosen = [words for words, level in outline.headings if level <= depth]
    return {*numbered(map(github_slug, chosen)), *(github_slug(words.strip()) for words in chosen)}
