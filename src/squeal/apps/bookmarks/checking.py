"""Find out what has become of each bookmarked page."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from squeal.apps.bookmarks.repairing import Condition, is_checkable
from squeal.apps.health import DEAD, Health, health_of
from squeal.apps.moved.finder import find_moved
from squeal.helpers import local, privacy
from squeal.relations.relation import Context
from squeal.settings import Settings
from squeal.store.bookmarks import Bookmark


def conditions_of(context: Context, bookmarks: Sequence[Bookmark], ask_helpers: bool) -> dict[str, Condition]:
    job = context.job
    job.settings = _for_a_collection(job.settings, ask_helpers)
    wanted = list(dict.fromkeys(bookmark.url for bookmark in bookmarks if is_checkable(bookmark)))
    with nullcontext() if job.settings.uses_network else job.optional():
        conditions = {health.url: _condition(context, health) for health in health_of(context, wanted)}
    lost = [url for url, condition in conditions.items() if condition.verdict in (*DEAD, "moved")]
    hints = {bookmark.url: bookmark.title for bookmark in reversed(bookmarks) if bookmark.title}
    for url, moves in find_moved(context, lost, hints).items():
        verdict, reason, *_ = conditions[url]
        for move in moves[:1]:
            why = reason if move.reason == reason else f"{reason}; {move.reason}"
            conditions[url] = Condition(verdict, why, move.url, move.confidence)
    return conditions


def _for_a_collection(settings: Settings, ask_helpers: bool) -> Settings:
    """The collection bounds the work, so a budget holds only if the user has changed it."""
    usual = Settings()
    return replace(
        settings,
        max_age=settings.max_age or 0,
        max_fetches=sys.maxsize if settings.max_fetches == usual.max_fetches else settings.max_fetches,
        max_searches=sys.maxsize if settings.max_searches == usual.max_searches else settings.max_searches,
        helpers=tuple(name for name in settings.helpers if ask_helpers or name == local.NAME),
    )


def _condition(context: Context, health: Health) -> Condition:
    """More cautious than `health`, because a laptop is often away from the network on which a bookmark works."""
    if health.verdict == "gone":
        page = context.job.pages[health.url]
        status = context.store.value("SELECT status FROM squeal_visit WHERE id = ?", (page.visit_id,))
        if page.verdict == "error" or (status is None and not privacy.is_public(health.url)):
            return Condition("unknown", health.reason)
    return Condition(health.verdict, health.reason)
