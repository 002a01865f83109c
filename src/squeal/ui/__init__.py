"""The workbench: a local web page for the whole product, the JSON API under it, and the browser extension."""
