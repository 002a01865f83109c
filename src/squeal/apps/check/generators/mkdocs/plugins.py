"""What a theme, a plug-in or a hook may add to a MkDocs site. None of them is run."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from squeal.apps.check.disk import exists, text_of
from squeal.apps.check.generators import GENERATORS
from squeal.apps.check.generators.common.config import table
from squeal.apps.check.generators.common.gitignore import IGNORED, GitIgnored
from squeal.apps.check.generators.mkdocs.anchors import slugify_for
from squeal.apps.check.generators.mkdocs.scripts import Script
from squeal.apps.check.generators.mkdocs.settings import Settings, text, texts
from squeal.apps.check.generators.mkdocs.site import Site

_FINDING_FILES_BY_NAME = {"autolinks", "ezlinks", "obsidian-bridge", "pub-obsidian", "roamlinks", "wikilinks"}

# The paths that each theme or plug-in makes, as patterns. `{option=default}` stands for one of its options.
_ALWAYS = "404.html sitemap.xml sitemap.xml.gz search.html search/*.js search/*.json"
_THEMES = {
    "material": "assets/images/favicon.png assets/javascripts/*.min.js assets/stylesheets/*.min.css",
    "mkdocs": "css/base.css css/*.min.css js/base.js js/*.min.js img/favicon.ico img/grid.png webfonts/*",
    "readthedocs": "css/theme*.css css/fonts/* js/theme*.js js/*.min.js img/favicon.ico",
}
_PLUGINS = {
    "api-autonav": "{api_root_uri=reference} {api_root_uri=reference}/*",
    "blog": "{blog_dir=blog} {blog_dir=blog}/index.md {blog_dir=blog}/archive/* {blog_dir=blog}/category/*",
    "coverage": "{page_path=coverage} {page_path=coverage}.* {page_path=coverage}/*",
    "llmstxt": "llms.txt {full_output=llms-full.txt}",
    "mkdocs-autoapi": "{autoapi_root=autoapi} {autoapi_root=autoapi}/*",
    "mkdocstrings": "objects.inv assets/_mkdocstrings.css",
    "pdf-export": "*.pdf",
    "print-site": "{print_page_basename=print_page}*",
    "privacy": "assets/external/*",
    "rss": "feed_*.xml feed_*.json",
    "social": "assets/images/social/*",
    "to-pdf": "{output_path=pdf/document.pdf}",
    "with-pdf": "{output_path=pdf/document.pdf}",
}
_MAKING_NO_PAGE = re.compile(
    r"git-.*|awesome-.*|exclude.*|.*(?:search|minify|glightbox|spellcheck|htmlproofer|tooltips?|mermaid2?|katex)|autorefs"
    r"|callouts|caption|charts|drawio|enumerate-headings|i18n|include-markdown|info|link-marker|literate-nav|macros"
    r"|markdown-exec|markdownextradata|meta|meta-.*|mike|mkdocs-jupyter|mkdocs-video|mknotebooks|offline|open-in-new-tab"
    r"|optimize|panzoom|redirects|same-dir|section-index|swagger-ui-tag|table-reader|tags|techdocs-core|termynal|typeset"
    r"|gen-files"  # whose scripts are read instead
).fullmatch
_OPTION = re.compile(r"\{(\w+)=([^}]*)\}")

# What a page may hold that becomes text with anchors of its own, by the plug-in or extension that reads it.
_TEMPLATE = r"(?m)\{%-?\s*(?:for|include|call|filter)\b|^\s*(?:#.*)?\{\{|\{\{[^}]*\("
_GENERATING = {
    "macros": _TEMPLATE,
    "markdownextradata": _TEMPLATE,
    "markdown-exec": r"(?m)^\s*(?:```|~~~)(?!.*\bresult=).*\bexec=",
    "mkdocs-click": r"(?m)^::: *mkdocs-click",
    "mkdocs-typer": r"(?m)^::: *mkdocs-typer",
    "mkdocs-typer2": r"(?m)^::: *mkdocs-typer",
    "mkautodoc": r"(?m)^::: ",
    "neoteroi.mkdocsoad": r"\[OAD\(",
    "render_swagger": r"!!swagger",
    "tags": r"<!-- *material/tags|\[TAGS\]",
}
_PLACEHOLDER = re.compile(r"^(?:\{\{.*\}\}|\{%.*%\}|<!--.*-->|::+ .*|\[\[?[A-Z_]+\]\]?)\s*$", re.MULTILINE)
_DOCUMENTED = re.compile(r"^[> \t]*(?:#+ *)?::: ?(\w+)", re.MULTILINE)


def documented_packages(source: str) -> set[str]:
    """Return the packages that a page's `::: package.name` lines ask mkdocstrings to describe."""
    return set(_DOCUMENTED.findall(source))


class Plugins:
    def __init__(self, settings: Settings) -> None:
        self._settings, self.ignored = settings, GitIgnored(settings.top)
        self._unrecognised = [
            name
            for name in (name.partition(" ")[0] for name in settings.plugins)
            if not (_MAKING_NO_PAGE(name) or name in _PLUGINS or name in _FINDING_FILES_BY_NAME)
        ]
        self._blogs = [
            text(options.get("blog_dir")).strip("/") or "blog"
            for name, options in settings.plugins.items()
            if name.partition(" ")[0] == "blog"
        ]

    def why_file_may_exist(self, name: str) -> str | None:
        """Say what may make a file, given its path from the top of the site or of `docs_dir`."""
        settings, top = self._settings, name.partition("/")[0]
        for maker, pattern in self._patterns():
            if fnmatch(name, pattern):
                return f"{maker} may make that file"
        if any(settings.docs / each in self.ignored for each in (name, f"{name}.md", f"{name}/index.md")):
            return IGNORED
        is_in_nav = any(entry.removesuffix(".md").strip("/") == name.removesuffix(".md") for entry in self._nav)
        is_in_new_folder = top not in self._top_names and ("/" in name or f"{top}/" in self._nav)
        for script, writer in self._writers.items():
            if is_in_new_folder or self._may_write(writer, name) or self._is_in_inherited_docs(name):
                return f"the script {script} may make that file"
        for plugin in self._unrecognised:
            is_mentioned = any(top in option.split("/") for option in texts(settings.plugins[plugin]))
            if is_in_nav or is_in_new_folder or is_mentioned:
                return f"the plug-in {plugin} may make that file"
        if settings.theme not in _THEMES and is_in_new_folder and top in ("assets", "css", "fonts", "img", "js"):
            return "the theme may provide that file"
        return None

    def why_found_by_name(self, site: Site, path: str) -> str | None:
        finders = _FINDING_FILES_BY_NAME & self._settings.plugins.keys()
        is_found = finders and site.has_file_named(path.lstrip("./"))
        return f"the plug-in {min(finders)} finds files by their names" if is_found else None

    def why_link_may_leave(self, target_exists: bool) -> str | None:
        """Say what may make sense of a link to a file outside `docs_dir`."""
        if self._is_part_of_larger_site:
            return "it may lead to another part of a site that is built from several projects"
        rewriters = [*self._unrecognised, *(name for name, code in self._scripts.items() if "on_page_" in code)]
        return f"{rewriters[0]} may turn it into a link to the repository" if rewriters and target_exists else None

    def is_of_a_blog(self, page: Path, path: str, url: str) -> bool:
        """Tell whether a link that is resolved by address leads into a blog, or starts from one of its posts."""
        posts = [] if path.startswith("/") else [self._settings.docs / blog / "posts" for blog in self._blogs]
        return any(map(page.is_relative_to, posts)) or any(url.startswith(f"/{blog}/") for blog in self._blogs)

    def why_more_anchors(self, source: str) -> str | None:
        """Say what may give a page anchors, or reference definitions, that its text outside code does not show."""
        settings = self._settings
        if not slugify_for(settings.extensions.get("toc", {})):
            return "the project makes its slugs with a function of its own"
        for name, pattern in _GENERATING.items():
            if (name in settings.plugins or name in settings.extensions) and re.search(pattern, source):
                return f"{name} writes part of that page"
        for placeholder in _PLACEHOLDER.findall(source):
            word = max(re.findall(r"\w+", placeholder), key=len, default="")
            for script, code in self._scripts.items():
                if "on_page_" in code and (word in code or placeholder.startswith("{")):
                    return f"the script {script} may write part of that page"
            if self._unrecognised and not placeholder.startswith("<!--"):
                return f"the plug-in {self._unrecognised[0]} may write part of that page"
        return None

    def may_document(self, packages: set[str], fragment: str) -> bool:
        """Tell whether mkdocstrings may give this id to something in the packages that a page describes."""
        if "mkdocstrings" not in self._settings.plugins or not packages:
            return False
        is_python = set(table(self._settings.plugins["mkdocstrings"].get("handlers"))) <= {"python"}
        return not is_python or "." in fragment or fragment.partition("-")[0] in packages

    def may_refer_to_code(self, label: str) -> bool:
        """Tell whether `[text][label]` may name an object that mkdocstrings finds, here or in another project."""
        if (options := self._settings.plugins.get("mkdocstrings")) is None:
            return False
        has_inventories = any(option.endswith(".inv") for option in texts(options))
        is_python = set(table(options.get("handlers"))) <= {"python"}
        return has_inventories or not is_python or "." in label or hasattr(builtins, label)

    def _may_write(self, script: Script, name: str) -> bool:
        """That a script mentions a folder is not enough, if the folder already holds files."""
        folder = name.rpartition("/")[0]
        is_to_be_filled = script.mentions(folder) and len(list((self._settings.docs / folder).glob("[!.]*"))) <= 1
        return is_to_be_filled or script.names(name) or script.writes_to(name)

    def _patterns(self) -> Iterator[tuple[str, str]]:
        settings = self._settings
        yield from (("MkDocs", pattern) for pattern in _ALWAYS.split())
        yield from (("the theme", pattern) for pattern in _THEMES.get(settings.theme, "").split())
        for instance, options in settings.plugins.items():
            name = instance.partition(" ")[0]
            for pattern in _PLUGINS.get(name, "").split():
                if option := _OPTION.search(pattern):
                    pattern = pattern.replace(option[0], text(options.get(option[1])).strip("/") or option[2])
                yield f"the plug-in {name}", pattern

    @cached_property
    def _scripts(self) -> dict[str, str]:
        """The text of the project's hooks, and of the scripts that its plug-ins run."""
        settings = self._settings
        names = texts(settings.values.get("hooks")) + texts(settings.plugins.get("gen-files"))
        simple_hooks = texts(settings.plugins.get("mkdocs-simple-hooks"))
        names += (hook.partition(":")[0].replace(".", "/") + ".py" for hook in simple_hooks)
        return {name: text_of(settings.folder / name) for name in names if (settings.folder / name).is_file()}

    @cached_property
    def _writers(self) -> dict[str, Script]:
        return {name: script for name, source in self._scripts.items() if (script := Script(source)).writes_files}

    @cached_property
    def _nav(self) -> list[str]:
        return texts(self._settings.values.get("nav"))

    @cached_property
    def _top_names(self) -> set[str]:
        return {name for path in self._settings.docs.glob("*") for name in (path.name, path.stem)}

    @cached_property
    def _is_part_of_larger_site(self) -> bool:
        names = GENERATORS["mkdocs"].configs
        configs = (folder / name for folder in self._settings.files[0].parents for name in names)
        return any(re.search("monorepo|multirepo", text_of(config)) for config in configs if config.is_file())

    def _is_in_inherited_docs(self, name: str) -> bool:
        """A translation often inherits the original's settings, and has a hook that fills in its missing pages."""
        folders = [config.parent / self._settings.docs.name for config in self._settings.files[1:]]
        return any(map(exists, (folder / each for folder in folders for each in (name, f"{name}.md"))))
