"""What a Hugo site's templates do to links and ids, as far as their text shows it."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from squeal.apps.check.disk import text_if_any
from squeal.apps.check.generators.hugo.config import Config
from squeal.formats.markup.templates import ANYTHING, ids_in

_SHORTCODE = re.compile(r"(?:^|/)_?shortcodes/([^.]+)")
_PARTIAL = re.compile(r"""\bpartial(?:Cached)?\s+"([^".]+)""")
_COMMENT = re.compile(r"<!--.*?-->|\{\{-?\s*/\*.*?\*/\s*-?\}\}", re.DOTALL)
_ALTERS_LINKS = re.compile(r"<base\s|\breplace(?:RE)?\s[^\n]*(?:\.md|href=)[^\n]*Content|Content\s*\|\s*replace").search
_BUILT_IN_IDS = {"TableOfContents", f"fn:{ANYTHING}", f"fnref{ANYTHING}"}


class Templates:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._files: dict[str, Path] = {}
        for name, file, _ in config.files("layouts"):
            self._files.setdefault(name, file)
        self._shortcodes = {
            found[1]: name for name in reversed(self._files) if (found := _SHORTCODE.search(name)) is not None
        }
        self._texts: dict[str, str] = {}

    def shortcode(self, name: str) -> str | None:
        """Return a shortcode's template, or None if it is built in or belongs to an absent theme."""
        return self._text(self._shortcodes[name]) if name in self._shortcodes else None

    def hook(self, kind: str) -> str | None:
        """Return the render hooks for `link`, `image` or `heading`; empty for Hugo's own, None if there is none."""
        if own := self._hooks.get(kind):
            return own
        config, options = self._config, f"markup.goldmark.renderhooks.{kind}"
        use = config.get(f"{options}.useembedded")
        is_asked_for = use in ("always", "fallback") or config.get(f"{options}.enabledefault")
        return "" if is_asked_for or len(config.languages) > 1 else None

    @cached_property
    def ids(self) -> set[str]:
        """The ids that the layouts may put on a page."""
        layouts = (name for name in self._files if name.endswith(".html") and not _SHORTCODE.search(name))
        return _BUILT_IN_IDS.union(*(ids_in(self._text(name)) for name in layouts if "render-heading" not in name))

    @cached_property
    def alters_links(self) -> bool:
        """Whether a layout has `<base>`, or edits the links in the content that it shows."""
        return any(_ALTERS_LINKS(text_if_any(file)) for name, file in self._files.items() if "_markup/" not in name)

    @cached_property
    def _hooks(self) -> dict[str, str]:
        return {
            kind: "".join(self._text(name) for name in self._files if f"_markup/render-{kind}." in name)
            for kind in ("link", "image", "heading")
        }

    def _text(self, name: str) -> str:
        """Return a template without comments, and after it the partials that it calls."""
        if name not in self._texts:
            names, texts = [name], []
            for each in names:  # which grows
                texts.append(_COMMENT.sub("", text_if_any(self._files[each])))
                called = {f"{top}partials/{part}.html" for part in _PARTIAL.findall(texts[-1]) for top in ("", "_")}
                names += sorted(called.intersection(self._files).difference(names))
            self._texts[name] = "\n".join(texts)
        return self._texts[name]
