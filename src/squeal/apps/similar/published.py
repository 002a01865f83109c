"""The methods of Spertus (1998), and of Dean and Henzinger (1999)."""

from __future__ import annotations

from collections import Counter

from squeal import urls
from squeal.apps.similar.candidates import Candidate, by_votes, usual_url
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.mining.citations import WINDOW, anywhere, same_list, votes, within_window
from squeal.store import citations

_PARENTS = 2000
_ENOUGH_SIBLINGS = 15  # that are cited twice
_CHILDREN = 50
_PARENTS_OF_A_CHILD = 8


def basic(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    """Every link on the pages that cite all the seeds."""
    parents = [one for one in evidence.parents(seeds, _PARENTS) if seeds.pages <= {link.page for link in one.links}]
    found = votes(parents, [min(seeds.pages)], anywhere)
    return by_votes({page: cast for page, cast in found.items() if page not in seeds.pages})


def sibs(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    return by_votes(votes(evidence.parents(seeds, _PARENTS), seeds.pages, same_list))


def cocitation(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    """With too few siblings, the addresses above the seeds' stand in for them, if they do better."""
    tried, attempt = [], seeds
    while True:
        found = by_votes(votes(evidence.parents(attempt, _PARENTS, WINDOW), attempt.pages, within_window))
        found = [candidate for candidate in found if candidate.url not in seeds.page_of]
        if sum(candidate.score > 1 for candidate in found) >= _ENOUGH_SIBLINGS:
            break
        tried.append((attempt, found))
        shorter = list(dict.fromkeys(filter(None, map(_shortened, attempt.urls))))
        if not shorter:
            attempt, found = next((pair for pair in tried if pair[1]), tried[0])
            break
        attempt = evidence.seeds(shorter)
    if attempt is not seeds:
        evidence.job.notice(f"too little is cited beside {seeds.urls[0]}, so {attempt.urls[0]} stands in for it")
    return found


def companion(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    from squeal.mining.companion import authorities

    parents = evidence.parents(seeds, _PARENTS, WINDOW)
    links = {parent.page: {link.page for link in parent.links} for parent in parents}
    url_of = {link.page: link.url for parent in parents for link in parent.links} | {p.page: p.url for p in parents}
    children = Counter[str]()
    for seed in evidence.whole_pages(seeds, seeds.stored):
        url_of[seed.page] = seed.url
        for child in list({link.page: link for link in seed.links if link.page != seed.page}.values())[:_CHILDREN]:
            mentions = citations.mentions(evidence.store, evidence.job.read_time, [child.url])
            others = list(dict.fromkeys(mention.source_url for mention in mentions))[:_PARENTS_OF_A_CHILD]
            url_of[child.page] = child.url
            children[child.page] += 1
            for url, page in {seed.url: seed.page, **evidence.page_of(seeds, others)}.items():
                url_of.setdefault(page, url)
                links.setdefault(page, set()).add(child.page)
    host_of = {page: urls.host(url) or "" for page, url in url_of.items()}
    cited = votes(parents, seeds.pages, within_window)
    return [
        Candidate(usual_url(cited[page]), score, cited[page])
        if page in cited
        else Candidate(url_of[page], score, remark="the seed links to it" if page in children else "it cites the seed")
        for page, score in authorities(links, host_of, evidence.job.check_cancelled).items()
        if page not in seeds.pages
    ]


def _shortened(url: str) -> str | None:
    above = urls.directory(url)
    return above if above != url else urls.parent_directory(url)
