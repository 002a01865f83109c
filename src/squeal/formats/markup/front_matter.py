"""Find the front matter of a page. Tools differ in what they take for it, so there is a pattern for each kind."""

from __future__ import annotations

import re

from squeal.formats.markup.prose import blanked

_COMMENTS = r"(?:\s*+#[^\n]*+)*+\s*+"

# Where it is optional, `---` may also be a rule, so what follows it must look like a setting.
IN_MARKDOWN = re.compile(
    rf"(---|\+\+\+)[ \t]*\r?\n(?:(?={_COMMENTS}(?:[\w\"'.-]+ *[:=]|\[\w+\]\s|\1)).*?\n)??\1(?=\s|\Z)", re.DOTALL
)
IN_MKDOCS = re.compile(rf"---[ \t]*\r?\n(?={_COMMENTS}[\w\"'.-]+ *:).*?\n(?:---|\.\.\.)(?!\S)", re.DOTALL)
# Docusaurus, Hugo and Jekyll take whatever is between the marks.
IN_SITE_BUILDERS = re.compile(r"\s*(---|\+\+\+)[ \t]*\r?\n(?:.*?\n)??\1(?=\s|\Z)", re.DOTALL)


def split_front_matter(text: str, pattern: re.Pattern[str] = IN_MARKDOWN) -> tuple[str, str]:
    """Return the front matter, with the lines that enclose it, and the text with that blanked."""
    found = pattern.match(re.sub(r"\r(?!\n)", "\n", text))  # a lone CR ends a line too
    return (found[0], blanked(text[: found.end()]) + text[found.end() :]) if found else ("", text)
