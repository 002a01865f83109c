"""Recommend pages for each folder of someone's bookmarks. The work is in `cycle`, which is loaded when needed."""

from __future__ import annotations

from squeal.apps.similar import SOCIAL_METHODS
from squeal.relations.relation import Column, Relation
from squeal.store import views

FEEDER_METHODS = ("content", "links")  # the default is both
METHODS = ("default", *FEEDER_METHODS, *SOCIAL_METHODS)
ACTIONS = ("add", "delete", "read")  # each overrules those after it

RECOMMENDATION = Relation(
    "recommendation",
    "Every page that was [recommended](bookmarks.md#recommendations), and what became of it. It never fetches.",
    [
        Column("owner", "TEXT", "whose bookmarks it is for", "r.owner"),
        Column("folder", "TEXT", "the top-level folder, or the tag, that it is for", "r.folder"),
        Column("url", "URL", "the page", "r.url"),
        Column("score", "REAL", "on the method's own scale", "r.score"),
        Column("method", "TEXT", f"one of {', '.join(METHODS[1:])}", "r.method"),
        Column("reason", "TEXT", "what it has in common with the folder", "r.reason"),
        Column("cycle", "INTEGER", "the owner's cycle that brought it, from 1", "r.cycle"),
        Column("feedback", "TEXT", "add, delete, read or ignore; null while that is unknown", "r.feedback"),
        Column("title", "TEXT", "its title at the time", "r.title"),
    ],
    stored=views.RECOMMENDATIONS,
    source="{rows} r",
    covers="what `squeal bookmarks recommend` has found",
    over_store=True,
    is_untraceable=True,
)
