"""Put the evidence for a new address, or the lack of it, into words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from squeal.apps.health import Health
from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.history import History
from squeal.apps.moved.search import MoveSearch
from squeal.mining.move_evidence import Age, Evidence
from squeal.mining.relinks import Votes
from squeal.pages.policy import Policy

_WORTH_SAYING = 0.1  # a share of votes, words or phrases

Reason = tuple[str, str]  # the method that it belongs to, and the words


def for_match(search: MoveSearch, old_url: str, url: str, similarity: Mapping[str, float]) -> list[Reason]:
    """Say how the search came upon a page, and how alike the two are."""
    reasons = []
    if search.uses("referrers") and (link := search.changed_links.get(old_url, {}).get(url)):
        reasons.append(_changed_link(*link))
    reasons += _rewrites(search, old_url, url)
    if not reasons and (lead := search.frontier.leads.get(url)):
        reasons.append((lead.method, lead.how))
    elif not reasons:
        reasons.append(("text" if "text" in similarity else "title", "it is the closest stored page"))
    return [*reasons, _alike(similarity)]


def for_candidate(search: MoveSearch, old_url: str, url: str, row: Evidence, votes: Votes) -> list[Reason]:
    reasons = []
    if link := votes.examples.get(url):
        reasons.append(_changed_link(*link))
    elif row.by_place >= _WORTH_SAYING:
        reasons.append(("referrers", "a link to it stands where one to the old page did"))
    if row.rule:
        reasons += list(_rewrites(search, old_url, url)) or [("rewrite", "other names changed in the same way")]
    if row.parent:
        reasons.append(("climb", "it is the page above"))
    if row.phrases >= _WORTH_SAYING:
        has = "has" if row.age is Age.UNKNOWN else "has gained"
        reasons.append(("text", f"it {has} {row.phrases:.0%} of the old page's phrases"))
    if row.words >= _WORTH_SAYING:
        reasons.append(("text", f"it has {row.words:.0%} of the old page's words"))
    return [*reasons, _alike({"text": row.text, "title and name": row.names, "path": row.path})]


def for_names(url: str, votes: Votes) -> list[Reason]:
    return [_changed_link(*votes.examples[url]) if url in votes.examples else ("title", "its title or name is similar")]


def why_not_dead(health: Health, history: History | None, policy: Policy) -> str:
    """Say why a URL was not searched for, and what may still be wrong with it."""
    why = f"it is {health.verdict}: {health.reason}"
    if not (history and history.is_live):
        return why
    if policy.may_fetch and history.versions[-1].last_seen < policy.command_began:
        return f"{why}, going by the stored copy (set max-age to 0 to ask again)"
    if len(history.versions) > 1 and not history.has_kept_title:
        return f'{why}, but its title was "{history.versions[0].title}" and is "{history.versions[-1].title}"'
    return why


def why_not_found(dead: DeadUrl, policy: Policy, takes_hint: bool) -> str:
    causes = {
        "no old copy of it is stored or archived": not dead.version,
        "no stored page links to it": not dead.referrers,
        "its title is unknown (give a hint, or crawl the site first)": not dead.title and takes_hint,
        "the network was not used": not policy.may_fetch,
    }
    return "; ".join(["no live page is clearly the same", *(cause for cause, applies in causes.items() if applies)])


def _changed_link(referrer: str, anchor: str) -> Reason:
    return "referrers", f'the link "{anchor}" on {referrer} now leads there'


def _rewrites(search: MoveSearch, old_url: str, url: str) -> Iterator[Reason]:
    for rewritten, (old, new) in search.rewritten.get(old_url, ()):
        if rewritten == url:
            yield "rewrite", f"{old} moved in the same way, to {new}"


def _alike(similarity: Mapping[str, float]) -> Reason:
    return "title", "alike in " + ", ".join(f"{signal} {value:.0%}" for signal, value in similarity.items())
