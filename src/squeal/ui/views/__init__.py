"""What each screen of the workbench reads and does. Importing a module registers its views."""

from squeal.ui.adapters import VIEWS
from squeal.ui.views import bookmarks, editor, extracting, pages, sites, watches

__all__ = ["VIEWS", "bookmarks", "editor", "extracting", "pages", "sites", "watches"]
