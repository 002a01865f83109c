"""Find and rewrite the links in source files: HTML, Markdown, reStructuredText and plain text."""
