"""`connect()`. Each application is a method of the connection, and is imported only when it is called."""

from __future__ import annotations

import os
from typing import Any

from squeal.connection.analysis import AnalysisMethods
from squeal.connection.asking import AskingMethods
from squeal.connection.auditing import AuditMethods
from squeal.connection.bookmark_editing import BookmarkEditingMethods
from squeal.connection.bookmarks import BookmarkMethods
from squeal.connection.crawling import CrawlMethods
from squeal.connection.files import FileMethods
from squeal.connection.finding import FindingMethods
from squeal.connection.learning import LearningMethods
from squeal.connection.logins import LoginMethods
from squeal.connection.page_parts import PagePartMethods
from squeal.connection.peers import PeerMethods
from squeal.connection.picking import PickingMethods
from squeal.connection.redirects import RedirectMethods
from squeal.connection.schema import SchemaMethods
from squeal.connection.studies import StudyMethods
from squeal.connection.watching import WatchMethods
from squeal.settings import load_settings


class Connection(
    AnalysisMethods,
    AskingMethods,
    AuditMethods,
    BookmarkEditingMethods,
    BookmarkMethods,
    CrawlMethods,
    FileMethods,
    FindingMethods,
    LearningMethods,
    LoginMethods,
    PagePartMethods,
    PeerMethods,
    PickingMethods,
    RedirectMethods,
    SchemaMethods,
    StudyMethods,
    WatchMethods,
):
    """A PEP 249 connection. Each statement commits by itself, unless it follows a BEGIN.

    Threads may share one; their statements take turns.
    """


def connect(db: str | os.PathLike[str] | None = None, **settings: Any) -> Connection:
    """Open a store, making it if need be. The keywords are the settings, with `_` for `-`."""
    return Connection(load_settings(db=db, **settings))
