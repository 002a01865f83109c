"""The default method: curated links and text together, or whichever there is."""

from __future__ import annotations

from squeal import urls
from squeal.apps.similar import ROWS
from squeal.apps.similar.candidates import Candidate, usual_url
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.mining import curation
from squeal.mining.citations import votes
from squeal.store import citations

_PARENTS = 100
_JUDGED = 200  # siblings
_EVEN_ODDS = 4  # the judge's score at which links alone give 0.5


def mixed(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    """Each kind of evidence gives a score between 0 and 1, and they are joined as independent chances are."""
    by_links = _by_links(evidence, seeds)
    by_text = _by_text(evidence, seeds, [candidate.url for candidate in by_links]) if seeds.stored else []
    page_of = evidence.page_of(seeds, [candidate.url for candidate in (*by_links, *by_text)])
    found = {page_of[candidate.url]: candidate for candidate in reversed(by_text)}
    for cited in by_links:
        alike = found.setdefault(page_of[cited.url], Candidate(cited.url, 0))
        alike.score, alike.votes = 1 - (1 - alike.score) * (1 - cited.score), cited.votes
    return list(found.values())


def _by_links(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    parents = evidence.parents(seeds, _PARENTS, curation.REACH)
    judge = curation.Judge(seeds.pages, parents, evidence.pages_in_store)
    siblings = votes(curation.independent(parents), seeds.pages, curation.closeness).values()
    found = []
    for cast in sorted(siblings, key=judge.support, reverse=True)[:_JUDGED]:
        if not curation.is_share_button(url := usual_url(cast)):
            spelled = {*urls.spellings(url), *(vote.link.url for vote in cast)}
            standing = curation.Standing(*citations.standing(evidence.store, evidence.job.read_time, spelled))
            score = judge.score(cast, standing)
            found.append(Candidate(url, score / (score + _EVEN_ODDS), cast))
    return found


def _by_text(evidence: Evidence, seeds: Seeds, also: list[str]) -> list[Candidate]:
    from squeal.apps.similar.textual import Comparison

    comparison = Comparison(evidence, seeds)
    scores = comparison.on_topic()
    cited = [url for url in evidence.spellings.landings(also).values() if url in evidence.texts.row_of]
    return [comparison.candidate(url, scores) for url in dict.fromkeys([*comparison.best(scores, 2 * ROWS), *cited])]
