"""The ids on a Docusaurus page: those of its headings, of the partials that it imports, and of its components."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from squeal.apps.check.disk import absolute, is_file, text_if_any
from squeal.apps.check.generators.docusaurus.routes import MARKDOWN, SCRIPTS
from squeal.formats.markup.markdown import plain_words
from squeal.formats.markup.mdx import Mdx, imports_in, read_mdx
from squeal.formats.markup.slugs import github_slug, numbered
from squeal.formats.markup.templates import ANYTHING

_THEME_IDS = {"footnote-label", f"user-content-fn{ANYTHING}", f"__docusaurus{ANYTHING}"}
_OWN_ID = re.compile(r"\\?\{#([^{}]+?)\\?\}$")
_IMAGE = re.compile(r"!(\[[^\[\]]*\]\()")
_COMPUTES_IDS = re.compile(r"\bid=\{|\bid[,:]|dangerouslySetInnerHTML|Markdown\b").search
_IS_WITHOUT_IDS = re.compile(
    r"@docusaurus/|react(?:-player.*)?$|clsx$|.*(?:icon|lucide|youtube|zoom)|.*\.(?:svg|png|css|json)$"
    r"|@theme(?:-original)?/(?:Tabs|TabItem|CodeBlock|CodeInline|Admonition|Details|DocCard|DocCardList|TOCInline"
    r"|ThemedImage|IdealImage|Mermaid|Heading|MDXComponents)$",
    re.IGNORECASE,
).match
_BUILT_IN = ("Head", "Details", "Admonition", "Tabs", "TabItem", "Fragment")


class Anchors:
    """The ids of one page. `doubt` says why it may have more."""

    def __init__(self, site: Path, page: Path, mdx: Mdx, keeps_case: bool) -> None:
        self._site, self._keeps_case = site, keeps_case
        self._seen = {page}
        self.ids = set(_THEME_IDS)
        self.doubt: str | None = None
        self._add_page(page, mdx)

    def _add_page(self, page: Path, mdx: Mdx) -> None:
        self.ids |= {*mdx.markdown.ids, *self._heading_ids(mdx)}
        for name in sorted(mdx.components):
            if name in mdx.imports:
                self._add_module(page, mdx.imports[name], name)
            elif name not in _BUILT_IN:
                everywhere = module_file(self._site, page, "@site/src/theme/MDXComponents") or page
                self._add_module(everywhere, imports_in(text_if_any(everywhere)).get(name, ""), name)

    def _heading_ids(self, mdx: Mdx) -> Iterator[str]:
        automatic = []
        for heading in mdx.markdown.headings:
            own = _OWN_ID.search(heading.text)
            if own or heading.line in mdx.commented_ids:
                yield own[1] if own else mdx.commented_ids[heading.line]
            else:
                automatic.append(heading)
        slugs = numbered(self._slug(plain_words(_IMAGE.sub(r"\1", heading.text))) for heading in automatic)
        # The theme gives a title no id, though it counts among the repeats.
        yield from (slug for heading, slug in zip(automatic, slugs, strict=True) if heading.level > 1)

    def _slug(self, words: str) -> str:
        if self._keeps_case:
            return "".join(c for c in words.replace(" ", "-") if github_slug(c))
        return github_slug(words)

    def _add_module(self, importer: Path, module: str, component: str) -> None:
        file = module_file(self._site, importer, module)
        if file in self._seen or (_IS_WITHOUT_IDS(module) and not (file and file.suffix in SCRIPTS + MARKDOWN)):
            return
        code = text_if_any(file) if file else ""
        if not file or (file.suffix not in MARKDOWN and _COMPUTES_IDS(code)):
            self.doubt = f"the component {component} may make that anchor"
            return
        self._seen.add(file)
        if file.suffix in MARKDOWN:
            self._add_page(file, read_mdx(code))
            return
        self.ids.update(re.findall(r"""\bid=["']([^"']+)""", code))
        for name, inner in imports_in(code).items():
            if re.search(rf"<{re.escape(name)}\b", code):
                self._add_module(file, inner, component)


def module_file(site: Path, importer: Path, module: str) -> Path | None:
    """Find the file of the project that an import names."""
    if module.startswith("."):
        path = absolute(importer.parent / module)
    elif module.startswith("@site/"):
        path = absolute(site / module.removeprefix("@site/"))
    else:
        return None
    endings = ("", *SCRIPTS, *(f"/index{suffix}" for suffix in SCRIPTS))
    return next((file for ending in endings if is_file(file := Path(f"{path}{ending}"))), None)
