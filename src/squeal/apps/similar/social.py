"""The GiveALink methods, over everyone's bookmarks and the link lists in the corpus."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from squeal.apps.bookmarks.folders import chosen_pages
from squeal.apps.similar import ROWS
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.seeds import Seeds
from squeal.mining.citations import Link, Vote
from squeal.mining.givealink import GiveALink, Scored
from squeal.mining.link_collections import Collection, Entry, link_list
from squeal.store.bookmarks import Bookmark, bookmarks_of, owners
from squeal.store.corpus import Corpus

RANKINGS = {
    "givealink": GiveALink.by_similarity,
    "prestige": GiveALink.by_prestige,
    "centrality": GiveALink.by_centrality,
    "novelty": GiveALink.by_novelty,
    "personal": GiveALink.personal,
}


def filed_with(seeds: Seeds, method: str) -> list[Candidate]:
    model = givealink(seeds.corpus)
    pages = set(seeds.corpus.page_keys(seeds.seed_of).values())
    if method == "personal" and len(model.collections) == 1:
        seeds.corpus.job.notice("personal weighs a seed by how few collections have it, so it needs more than one")
    found = []
    for one in RANKINGS[method](model, pages)[: 2 * ROWS]:
        votes = [
            Vote(similarity, name, Link(one.page, entry.url, 0, entry.title or "", entry.heading, "main", "", ""))
            for similarity, name, entry, _ in model.filings(pages, one.page)
        ]
        found.append(Candidate(votes[0].link.url, one.score, votes, reached_through(model, one)))
    return found


def reached_through(model: GiveALink, found: Scored) -> str:
    return f"reached through {model.entry(found.through).url}" if found.through else ""


def givealink(corpus: Corpus) -> GiveALink:
    """Return the model of all collections. It names pages by `Corpus.page_keys`."""
    bookmarks = {owner: bookmarks_of(corpus.store, owner) for owner in owners(corpus.store)}
    return corpus.cached("givealink", lambda: GiveALink(_collections(corpus, bookmarks)), inputs=bookmarks)


def _collections(corpus: Corpus, bookmarks: Mapping[str, Sequence[Bookmark]]) -> list[Collection]:
    found = []
    for owner, theirs in bookmarks.items():
        public = [(one, one.folder or one.tags[:1]) for one in chosen_pages(theirs) if not one.is_private]
        entries = [Entry(one.url, one.title, folder, "/".join(folder) or None) for one, folder in public]
        key_of = corpus.page_keys([entry.url for entry in entries])
        found.append(Collection(f"the bookmarks of {owner}", ((key_of[entry.url], entry) for entry in entries)))
    lists: dict[tuple[str, ...], Collection] = {}
    for one in filter(None, map(link_list, corpus.content_links())):
        lists.setdefault(one.pages, one)  # copies of a list count once
    return [one for one in found if one.pages] + list(lists.values())
