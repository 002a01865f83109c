"""The link graph of the corpus, and the ranks worked out from it. numpy is loaded only when a function is called."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from squeal import urls
from squeal.document.robots import nofollow_sql
from squeal.store import snapshots
from squeal.store.database import as_json
from squeal.store.derived import packed_columns, unpacked_columns
from squeal.store.visits import NOW, redirects

if TYPE_CHECKING:
    from squeal.mining.ranks import Matrix, Vector
    from squeal.store.corpus import Corpus

_BATCH = 2000  # pages
_RECENT_RANKS = "ranks"

# One text for each page, since making a Python row of each link would take most of the time.
_DESTINATIONS = f"""
SELECT key, (SELECT group_concat(dest_id) FROM squeal_link WHERE document_id = d.id AND NOT {nofollow_sql("rel")})
FROM json_each(?) CROSS JOIN squeal_document d ON d.id = value WHERE NOT d.nofollow"""


def read_links(corpus: Corpus, to_any_url: bool = False) -> Matrix:
    """Read the link matrix, following redirects and leaving out nofollow links.

    Links that lead to no page of the corpus are left out, unless `to_any_url`: then their URLs follow the pages.
    """
    import numpy as np

    from squeal.mining.ranks import link_matrix

    pages, landing = corpus.pages, _landing_rows(corpus)
    sources, targets = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for start in range(0, len(pages), _BATCH):
        corpus.job.check_cancelled()
        document_ids = as_json(page.document_id for page in pages[start : start + _BATCH])
        if rows := [row for row in corpus.store.rows(_DESTINATIONS, (document_ids,)) if row[1]]:
            places, lists = zip(*rows, strict=True)
            source = np.repeat(np.array(places, np.int32) + start, [ids.count(",") + 1 for ids in lists])
            url_ids = np.fromstring(",".join(lists), np.int64, sep=",")
            target = landing.take(url_ids, mode="clip")
            if to_any_url:
                target = np.where(target >= 0, target, len(pages) + url_ids)
            sources.append(source[target >= 0])
            targets.append(target[target >= 0])
    target, size = np.concatenate(targets), len(pages)
    if to_any_url:
        elsewhere = target >= size
        others, numbers = np.unique(target[elsewhere], return_inverse=True)
        target[elsewhere], size = size + numbers, size + len(others)
    return link_matrix(size, np.concatenate(sources), target)


def pagerank(corpus: Corpus, start_ids: set[int]) -> list[tuple[int, float, bool]]:
    """Return (URL id, score, whether it is spam) for each page, by URL id."""
    import numpy as np

    from squeal.mining import ranks

    url_ids = [page.url_id for page in corpus.pages]
    is_start = [not start_ids or url_id in start_ids for url_id in url_ids]
    if not any(is_start):
        return []
    spam = {*corpus.exchanges(), *(page.url_id for page in corpus.stuffed())}
    is_spam = [url_id in spam for url_id in url_ids]
    scores = ranks.pagerank(_between_pages(corpus), np.array(is_start), np.array(is_spam), corpus.job.check_cancelled)
    return sorted(zip(url_ids, scores.tolist(), is_spam, strict=True))


def recent_ranks(corpus: Corpus) -> list[Sequence[Any]]:
    """Return the columns of `RecentRanks`. They are worked out again only when many visits have been added."""
    visit_id = int(corpus.store.value("SELECT max(id) FROM main.squeal_visit") or 0)
    is_present = corpus.read_time == NOW  # visits do not tell how far apart two read times are
    if is_present and (found := snapshots.latest(corpus, _RECENT_RANKS)):
        then, columns = int.from_bytes(found[1][:8]), unpacked_columns(found[1][8:], "qdq")
        if not snapshots.is_outdated(len(columns[0]), abs(visit_id - then)):
            return columns
    (url_ids, scores, _), exchanges = corpus.pagerank(), corpus.exchanges()
    packed = packed_columns([url_ids, scores, [url_id in exchanges for url_id in url_ids]], "qdq")
    if is_present and len(url_ids) > snapshots.FEW_PAGES:
        snapshots.take(corpus, _RECENT_RANKS, visit_id.to_bytes(8) + packed)
    return unpacked_columns(packed, "qdq")


def hits(corpus: Corpus) -> Iterator[tuple[int, float, float]]:
    """Yield (URL id, hub score, authority score) for each page."""
    from squeal.mining import ranks

    if corpus.pages:
        hubs, authorities = ranks.hits(_between_pages(corpus), corpus.job.check_cancelled)
        yield from zip([page.url_id for page in corpus.pages], hubs.tolist(), authorities.tolist(), strict=True)


def exchanging_pages(corpus: Corpus) -> Iterator[tuple[int, int]]:
    """Yield (URL id, the number of sites in its exchange) for each page that is in a link exchange."""
    import numpy as np

    from squeal.mining.exchanges import exchanges

    numbers: dict[str | None, int] = {}
    site_of = np.array([numbers.setdefault(urls.site(page.url), len(numbers)) for page in corpus.pages], int)
    for exchange in exchanges(_between_pages(corpus), site_of):
        yield from ((corpus.pages[row].url_id, exchange.sites) for row in exchange.pages)


def _between_pages(corpus: Corpus) -> Matrix:
    return corpus.cached("links between pages", lambda: read_links(corpus))


def _landing_rows(corpus: Corpus) -> Vector:
    """Return, for each URL id, the row of the page that it leads to, or -1. The last entry stands for all later ids."""
    import numpy as np

    url_ids = np.array([page.url_id for page in corpus.pages], np.int64)
    moves = np.array([ids for _, *ids in redirects(corpus.store, corpus.read_time)], np.int64).reshape(-1, 2)
    landing = np.full(max(url_ids.max(initial=0), moves.max(initial=0)) + 2, -1, np.int32)
    landing[url_ids] = np.arange(len(url_ids))
    landing[moves[:, 0]] = landing[moves[:, 1]]
    return landing
