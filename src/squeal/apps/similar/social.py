"""The GiveALink methods, over everyone's bookmarks and the link lists in the store."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from squeal.apps.bookmarks.folders import own
from squeal.apps.similar import ROWS
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.mining.citations import Link, Parent, Vote
from squeal.mining.givealink import Collection, Entry, Found, Library, link_list
from squeal.store.bookmarks import Bookmark, bookmarks_of, owners
from squeal.store.content_links import content_links
from squeal.store.database import Store
from squeal.store.derived import Work
from squeal.store.spellings import Spellings

RANKINGS = {
    "givealink": Library.by_similarity,
    "prestige": Library.by_prestige,
    "centrality": Library.by_centrality,
    "novelty": Library.by_novelty,
    "personal": Library.personal,
}

_loaded: WeakKeyDictionary[Store, tuple[list[Parent], dict[str, list[Bookmark]], Library]] = WeakKeyDictionary()


def social(method: str, evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    library = library_of(evidence.store, evidence.job)
    pages = set(evidence.spellings.keys(seeds.page_of).values())
    if method == "personal" and len(library.collections) == 1:
        evidence.job.notice("personal weighs a seed by how few collections have it, so it needs more than one")
    found = []
    for one in RANKINGS[method](library, pages)[: 2 * ROWS]:
        votes = [
            Vote(similarity, name, Link(one.page, entry.url, 0, entry.title or "", entry.heading, "main", "", ""))
            for similarity, name, entry, _ in library.witnesses(pages, one.page)
        ]
        found.append(Candidate(votes[0].link.url, one.score, votes, detour(library, one)))
    return found


def detour(library: Library, found: Found) -> str:
    return f"reached through {library.entry(found.through).url}" if found.through else ""


def library_of(store: Store, job: Work) -> Library:
    """Its pages have the keys of `Spellings`. It is built again only when pages or bookmarks have changed."""
    parents = content_links(store, job)
    bookmarks = {owner: bookmarks_of(store, owner) for owner in owners(store)}
    if store not in _loaded or _loaded[store][0] is not parents or _loaded[store][1] != bookmarks:
        spellings = Spellings(store, job)
        collections = [_collection(owner, theirs, spellings) for owner, theirs in bookmarks.items()]
        # Copies of a list speak with one voice.
        lists = {tuple(one.entries): one for one in map(link_list, reversed(parents)) if one}
        collections += sorted(lists.values(), key=lambda one: one.name)
        _loaded[store] = parents, bookmarks, Library([one for one in collections if one.entries])
    return _loaded[store][2]


def _collection(owner: str, bookmarks: Sequence[Bookmark], spellings: Spellings) -> Collection:
    entries = [
        Entry(one.url, one.title, one.folder or one.tags[:1], "/".join(one.folder or one.tags[:1]) or None)
        for one in own(bookmarks)
        if not one.is_private
    ]
    page_of = spellings.keys([entry.url for entry in entries])
    return Collection(f"the bookmarks of {owner}", ((page_of[entry.url], entry) for entry in entries))
