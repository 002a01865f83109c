"""What people do with recommendations, which is all that the recommender learns from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from squeal import urls
from squeal.apps.bookmarks.folders import chosen_pages, page_url, placeholder_in, subject_of
from squeal.apps.recommend import ACTIONS
from squeal.apps.recommend.interests import interests
from squeal.errors import ProgrammingError
from squeal.store import bookmarks as stored_bookmarks
from squeal.store import recommendations
from squeal.store.bookmarks import RECOMMENDED, Bookmark
from squeal.store.database import Store, now
from squeal.store.recommendations import Recommendation


def open_recommendations(store: Store, owner: str) -> list[Recommendation]:
    return [one for one in recommendations.history(store, owner) if one.is_open]


def record(store: Store, owner: str, url: str, action: str, folder: str | Sequence[str] | None) -> Recommendation:
    """Record an action on the recommendation of a page, which `url` may spell in any way."""
    page = urls.page_key(urls.web_url(url))
    with store.writing():
        one = next((one for one in recommendations.history(store, owner) if urls.page_key(one.url) == page), None)
        if one is None:
            raise ProgrammingError(f"{urls.without_password(url)} was never recommended to {owner!r}")
        decided = next(stronger for stronger in ACTIONS if stronger in (action, one.feedback))
        if decided != one.feedback:  # a report that is sent again says nothing about later cycles
            recommendations.set_feedback(store, owner, {one.url: decided}, recommendations.last_cycle(store, owner))
        if action == "add":
            _bookmark(store, owner, one, folder)
    return replace(one, feedback=decided)


def learn_from_collection(store: Store, owner: str, bookmarks: Iterable[Bookmark]) -> None:
    """Infer actions from all the bookmarks of an imported file, the folder of recommendations included."""
    bookmarks = list(bookmarks)
    kept = {urls.page_key(one.url) for one in chosen_pages(bookmarks)}
    offered = {urls.page_key(page_url(one) or "") for one in bookmarks if RECOMMENDED in one.folder}
    with store.writing():
        history, exported = recommendations.history(store, owner), recommendations.exported(store, owner)
        actions = {one.url: "add" for one in history if urls.page_key(one.url) in kept and one.feedback != "add"}
        # The file may be older than the last export, so it says nothing of cycles later than those that it shows.
        seen = max((one.cycle for one in history if one.url in actions or urls.page_key(one.url) in offered), default=0)
        for one in history:
            was_there = one.url in exported and one.cycle <= seen
            if offered and one.is_open and was_there and urls.page_key(one.url) not in offered:
                actions.setdefault(one.url, "delete")
        recommendations.set_feedback(store, owner, actions, seen)


def recommended_folder(store: Store, owner: str) -> list[Bookmark]:
    """Return the open recommendations as bookmarks, for an export."""
    offered = sorted(open_recommendations(store, owner), key=lambda one: one.folder)
    return [Bookmark(one.url, one.title, (RECOMMENDED, one.folder), note=one.reason) for one in offered]


def _bookmark(store: Store, owner: str, one: Recommendation, folder: str | Sequence[str] | None) -> None:
    present = chosen_pages(stored_bookmarks.bookmarks_of(store, owner))
    if urls.page_key(one.url) in {urls.page_key(bookmark.url) for bookmark in present}:
        return
    if folder is None:
        templates = {interest.name: interest.template for interest in interests(present)}
        template = templates.get(one.folder, Bookmark("", folder=(one.folder,)))
    else:
        template = _placeholder_for(folder, present)
    if RECOMMENDED in template.folder:
        raise ProgrammingError(f"a bookmark cannot be added to {RECOMMENDED!r}; name a folder of your own")
    stored_bookmarks.add(store, owner, [template._replace(url=one.url, title=one.title, added_at=now())])


def _placeholder_for(folder: str | Sequence[str], present: Sequence[Bookmark]) -> Bookmark:
    """Return a folder that exists, named with or without its container, or else a new one."""
    written = folder if isinstance(folder, str) else "/".join(folder)
    places = dict.fromkeys(placeholder_in(one, depth + 1) for one in present for depth in range(len(one.folder)))
    known = (one for one in places if written and written in ("/".join(one.folder), "/".join(subject_of(one))))
    names = folder.split("/") if isinstance(folder, str) else folder
    return next(known, Bookmark("", folder=tuple(filter(None, names))))
