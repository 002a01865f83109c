"""Tell the HTML that a program completes from a finished page. Its links start wherever the result is served."""

from __future__ import annotations

import re
from pathlib import Path

from squeal.apps.check.disk import Disk, text_if_any

_HAS_TEMPLATE_SYNTAX = re.compile(
    r"\{%[-+]?\s*[a-z]+\b|<%[-=@]|<\?(?:php|=)"
    r"|\{\{-?\s*(?:[#>]\s*\w|(?:block|define|partial|template)\s+\")|(?:href|src)=[\"']?\{\{"
    r"|(?<=[\"'>=\s])%(?:[A-Z]+_[A-Z_]+|(?![A-F]{2})[A-Z]{3,}|sveltekit\.\w+)%"  # but not percent-encoding
).search
_QUOTED_CODE = re.compile(r"<(pre|code|tt|samp|script|textarea|title)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_NAMES_ITS_GENERATOR = re.compile(r"""<meta name=["']?generator["']? content=["']?\w[^<>{%]*>""", re.IGNORECASE).search


def why_unfinished(page: Path, disk: Disk) -> str | None:
    """Say why an HTML file is not served as it stands. A finished page may still quote a template's syntax."""
    beside = disk.names_in(page.parent)
    has_bundler = "package.json" in beside or any(name.startswith("vite.config.") for name in beside)
    if page.name == "index.html" and has_bundler and "public" in beside:
        return "the page is the input of a bundler, which decides what its paths mean"
    text = text_if_any(page)
    if _HAS_TEMPLATE_SYNTAX(text) and _HAS_TEMPLATE_SYNTAX(_QUOTED_CODE.sub("", text)):
        return None if _NAMES_ITS_GENERATOR(text) else "the file is a template, whose links start where it is served"
    return None
