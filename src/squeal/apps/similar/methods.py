"""The methods of finding similar pages. Each takes seeds in a corpus, and gives candidates in any order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from squeal import urls
from squeal.apps.similar import ROWS, SOCIAL_METHODS
from squeal.apps.similar.by_text import by_subject, by_words
from squeal.apps.similar.candidates import Candidate, by_votes, commonest_url
from squeal.apps.similar.seeds import Seeds
from squeal.mining import citations
from squeal.mining.citations import WINDOW, anywhere, same_list, votes, within_window

# From Dean and Henzinger (1999).
_PARENTS = 2000
_ENOUGH_SIBLINGS = 15  # that are cited twice
# These bound the work of Companion, and were not tuned.
_CHILDREN = 50
_PARENTS_OF_A_CHILD = 8

# The default method's. They were chosen with the seeds of `benchmarks.similar` in view.
_DEFAULT_PARENTS = 100
_SCORED_SIBLINGS = 200
_EVEN_ODDS = 8  # the sibling's score at which links alone give 0.5


def similar_pages(seeds: Seeds, method: str) -> list[Candidate]:
    """Return the method's candidates, best first, each page once and at its present address. Ties keep their order."""
    found = sorted((one for one in _METHODS[method](seeds) if one.score > 0), key=lambda one: -one.score)[: 10 * ROWS]
    key_of = seeds.page_keys([one.url for one in found])
    landings = seeds.corpus.landings(key_of)
    pages: dict[str, Candidate] = {}
    for one in found:
        pages.setdefault(key_of[one.url], replace(one, url=landings.get(one.url, one.url)))
    return [one for page, one in pages.items() if page not in seeds.pages]


def _default(seeds: Seeds) -> list[Candidate]:
    """Score by links and by text, each between 0 and 1, and join the two by noisy-OR."""
    by_links = _weighted_cocitation(seeds)
    by_text = by_subject(seeds, also=[one.url for one in by_links])
    key_of = seeds.page_keys([one.url for one in (*by_links, *by_text)])
    found = {key_of[one.url]: one for one in reversed(by_text)}
    for cited in by_links:
        alike = found.setdefault(key_of[cited.url], Candidate(cited.url, 0))
        alike.score, alike.votes = 1 - (1 - alike.score) * (1 - cited.score), cited.votes
    return list(found.values())


def _weighted_cocitation(seeds: Seeds) -> list[Candidate]:
    parents = seeds.parents(_DEFAULT_PARENTS, citations.WIDE_WINDOW)
    scorer = citations.SiblingScorer(seeds.pages, parents, seeds.corpus.page_count)
    siblings = votes(citations.without_copies(parents), seeds.pages, citations.by_placement).values()
    found = []
    for cast in sorted(siblings, key=scorer.support, reverse=True)[:_SCORED_SIBLINGS]:
        if not citations.is_share_button(url := commonest_url(cast)):
            spelled = {*urls.spellings(url), *(vote.link.url for vote in cast)}
            score = scorer.score(cast, *seeds.corpus.citation_counts(spelled))
            found.append(Candidate(url, score / (score + _EVEN_ODDS), cast))
    return found


def _basic(seeds: Seeds) -> list[Candidate]:
    """Count every link on the pages that cite all the seeds (Spertus, 1998)."""
    parents = [one for one in seeds.parents(_PARENTS) if seeds.pages <= {link.page for link in one.links}]
    found = votes(parents, [min(seeds.pages)], anywhere)
    return by_votes({page: cast for page, cast in found.items() if page not in seeds.pages})


def _sibs(seeds: Seeds) -> list[Candidate]:
    """Count the links in the same list as a seed's (Spertus, 1998)."""
    return by_votes(votes(seeds.parents(_PARENTS), seeds.pages, same_list))


def _cocitation(seeds: Seeds) -> list[Candidate]:
    """Count the links near a seed's (Dean and Henzinger, 1999). With too few, try the directories above the seeds."""
    tried, attempt = [], seeds
    while True:
        found = by_votes(votes(attempt.parents(_PARENTS, WINDOW), attempt.pages, within_window))
        found = [candidate for candidate in found if candidate.url not in seeds.seed_of]
        if sum(candidate.score > 1 for candidate in found) >= _ENOUGH_SIBLINGS:
            break
        tried.append((attempt, found))
        shorter = list(dict.fromkeys(filter(None, map(_shortened, attempt.urls))))
        if not shorter:
            attempt, found = next((pair for pair in tried if pair[1]), tried[0])
            break
        attempt = Seeds(seeds.corpus, shorter)
    if attempt is not seeds:
        seeds.corpus.job.notice(f"too little is cited beside {seeds.urls[0]}, so {attempt.urls[0]} stands in for it")
    return found


def _shortened(url: str) -> str | None:
    above = urls.directory(url)
    return above if above != url else urls.parent_directory(url)


def _companion(seeds: Seeds) -> list[Candidate]:
    """Run HITS on the seeds' parents, siblings, children and children's parents (Dean and Henzinger, 1999)."""
    from squeal.mining.ranks import companion

    parents = seeds.parents(_PARENTS, WINDOW)
    links = {parent.page: {link.page for link in parent.links} for parent in parents}
    url_of = {link.page: link.url for parent in parents for link in parent.links} | {p.page: p.url for p in parents}
    children = set()
    for seed in seeds.own_links():
        url_of[seed.page] = seed.url
        for child in list({link.page: link for link in seed.links if link.page != seed.page}.values())[:_CHILDREN]:
            others = list(dict.fromkeys(one.source_url for one in seeds.corpus.links_to([child.url])))
            url_of[child.page] = child.url
            children.add(child.page)
            for url, page in {seed.url: seed.page, **seeds.page_keys(others[:_PARENTS_OF_A_CHILD])}.items():
                url_of.setdefault(page, url)
                links.setdefault(page, set()).add(child.page)
    host_of = {page: urls.host(url) or "" for page, url in url_of.items()}
    cited = votes(parents, seeds.pages, within_window)
    return [
        Candidate(commonest_url(cited[page]), score, cited[page])
        if page in cited
        else Candidate(url_of[page], score, remark="the seed links to it" if page in children else "it cites the seed")
        for page, score in companion(links, host_of, seeds.corpus.job.check_cancelled).items()
        if page not in seeds.pages
    ]


def _social(method: str, seeds: Seeds) -> list[Candidate]:
    from squeal.apps.similar.social import filed_with  # brings in numpy

    return filed_with(seeds, method)


_METHODS: dict[str, Callable[[Seeds], list[Candidate]]] = {
    "default": _default,
    "basic": _basic,
    "sibs": _sibs,
    "cocitation": _cocitation,
    "companion": _companion,
    "text": by_words,
    **{name: partial(_social, name) for name in SOCIAL_METHODS},
}
