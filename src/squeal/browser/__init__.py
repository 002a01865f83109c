"""Running a page's scripts in the user's own browser. Only `browser.browser` and what it imports need Playwright."""
