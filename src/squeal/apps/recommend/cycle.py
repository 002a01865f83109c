"""One cycle of BookmarkFeeder: learn, collect, filter, recommend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from squeal.apps.bookmarks.folders import chosen_pages
from squeal.apps.recommend import FEEDER_METHODS, METHODS
from squeal.apps.recommend.choosing import Chooser
from squeal.apps.recommend.collecting import collect
from squeal.apps.recommend.interests import Examples, Interest, interests
from squeal.embeddings.embedder import open_embedder
from squeal.errors import ProgrammingError, did_you_mean
from squeal.relations.relation import Context
from squeal.store import recommendations
from squeal.store.bookmarks import RELATION, bookmarks_of, owners
from squeal.store.corpus import Corpus
from squeal.store.derived import small_cache
from squeal.store.recommendations import Recommendation
from squeal.wording import some_of

_BACKLOG = 100  # recommendations that await a decision, at which a folder gets no more; no tuning is on record
_FEWEST = 3  # new pages for a folder, below which those that were passed over no longer count against it
_NAMED = 5  # folders in a notice


def run_cycle(
    context: Context, owner: str, method: str | None, folder: str | None, limit: int, ask_helpers: bool
) -> list[Recommendation]:
    store, job = context.store, context.job
    methods, wanted = methods_and_interests(context, owner, method, folder)
    ignored = recommendations.passed_over(store, owner, [interest.name for interest in wanted])
    history, last_cycle = recommendations.history(store, owner), recommendations.last_cycle(store, owner)
    history = [replace(one, feedback="ignore") if one.url in ignored else one for one in history]
    bookmarks = chosen_pages(bookmarks_of(store, owner))
    private = {one.url for one in bookmarks if one.is_private}
    folders = [Examples.of(interest, history, private) for interest in wanted]
    if full := [one for one in folders if one.undecided >= _BACKLOG]:
        job.notice(f"nothing new for {_names(full)} until you add, delete or read one of those that are waiting")
    folders = [one for one in folders if one.undecided < _BACKLOG]

    if methods[0] in FEEDER_METHODS and folders:
        job.written_hosts.add(tables=[RELATION])
        collect(context, folders, last_cycle + 1, ask_helpers)
    elif ask_helpers and folders:
        job.notice(f"no helper was asked: {methods[0]} reads only the store")

    corpus = context.corpus
    known = [*(one.url for one in bookmarks), *(one.url for one in history)]
    embedder = open_embedder(store, job, may_download=False) if "content" in methods else None
    with small_cache(store):
        chooser = Chooser(corpus, known, last_cycle, embedder)
        chosen = [one for name in methods for one in chooser.choose(name, folders, limit)]
        # Whoever takes one page of ten has not turned down their subject, which the other nine would say.
        for examples in folders:
            own = [one.method for one in chosen if one.folder == examples.folder]
            for name in methods if len(own) < _FEWEST and examples.liked_some_of_late else ():
                chosen += chooser.choose(name, [examples.without_ignored()], limit - own.count(name))
    served = {one.folder for one in chosen}
    _report_unserved(corpus, methods[0], [one for one in folders if one.folder not in served])
    order = {one.folder: n for n, one in enumerate(folders)}
    return recommendations.add_cycle(store, owner, sorted(chosen, key=lambda one: order[one.folder]), ignored)


def methods_and_interests(
    context: Context, owner: str, method: str | None, folder: str | None
) -> tuple[Sequence[str], list[Interest]]:
    """Return the methods and interests that the arguments stand for, or raise an error that says what is wrong."""
    store = context.store
    if context.job.settings.as_of:
        raise ProgrammingError("a cycle of recommendations is recorded as of now, so as-of cannot be set")
    found = interests(bookmarks_of(store, owner))
    if not found:
        near = did_you_mean(owner, set(owners(store)) - {owner})
        raise ProgrammingError(f"{owner!r}{near} has no bookmarks of web pages; `squeal bookmarks import` reads some")
    names = [interest.name for interest in found]
    if folder is not None and folder not in names:
        near = did_you_mean(folder, names) or f"; there are {', '.join(names)}"
        raise ProgrammingError(f"{owner!r} has no top-level folder {folder!r}{near}")
    methods = FEEDER_METHODS if method is None or method == METHODS[0] else (method,)
    return methods, [interest for interest in found if folder in (None, interest.name)]


def _report_unserved(corpus: Corpus, method: str, unserved: Sequence[Examples]) -> None:
    if method not in FEEDER_METHODS:
        why = "no other collection files a new page with those; import more people's bookmarks, or crawl link lists"
        reasons = {why: list(unserved)}
    else:
        read = [one for one in unserved if corpus.rows(one.liked)]
        reasons = {
            "none of the bookmarks has a stored page that works": [one for one in unserved if one not in read],
            "no other stored page is good enough; more cycles, a crawl or --ask-helpers may find some": read,
        }
    for why, folders in reasons.items():
        if folders:
            corpus.job.notice(f"nothing new for {_names(folders)}: {why}")


def _names(folders: Sequence[Examples]) -> str:
    return some_of([f'"{one.folder}"' for one in folders], _NAMED)
