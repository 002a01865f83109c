"""Gather evidence for a batch of URLs, cheapest first, and keep only answers that are live."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from squeal import urls
from squeal.apps.health import DEAD, Health, health_of
from squeal.apps.moved import DEFAULT, METHODS, Move, MoveFinding, asking, memory
from squeal.apps.moved.hunt import Case, Hunt
from squeal.apps.moved.memory import History, Version
from squeal.errors import one_of
from squeal.mining.soft_404 import may_succeed
from squeal.pages.sitemaps import Sitemaps
from squeal.relations.relation import Context
from squeal.store.bodies import describe

_ROUNDS = 10
_PAGES_IN_A_ROUND = 3  # for each dead URL
_REQUESTS_TO_VERIFY = 2  # the page, and a made-up URL beside it


def find_moved(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str] | None = None, method: str | None = None
) -> dict[str, list[Move]]:
    """For each URL, its new address; nothing if it is alive or the evidence is not clear."""
    return {finding.old_url: finding.moves for finding in _investigate(context, old_urls, hints or {}, method)}


def trace(context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None) -> list[MoveFinding]:
    """`find_moved`, with an archived copy of each dead page that was not found."""
    findings = _investigate(context, old_urls, hints, method)
    unsolved = [finding.old_url for finding in findings if not finding.moves]
    with context.job.optional():
        dead = [health.url for health in health_of(context, unsolved) if health.verdict in DEAD]
        copies = {url: snapshot.snapshot_url for url, snapshot in asking.last_snapshots(context, dead).items()}
    return [finding._replace(snapshot_url=copies.get(finding.old_url)) for finding in findings]


def _investigate(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None
) -> list[MoveFinding]:
    method = None if method is None or method == DEFAULT else one_of("method", method, METHODS)
    healths = health_of(context, list(dict.fromkeys(old_urls)))
    context = context.using(refetch_imports=True)
    with context.job.optional():
        moves = {move.old_url: move for move in map(_redirect, healths) if move and method in (None, "redirect")}
        dead = [health for health in healths if health.verdict in DEAD and method != "redirect"]
        cases = _cases(context, dead, hints) if dead else {}
        found = _hunt(context, list(cases.values()), method) if cases else []
        live = {health.url for health in health_of(context, [move.url for move in found]) if health.verdict == "alive"}
    moves |= {move.old_url: move for move in found if move.url in live}
    if len(moves.keys() & cases.keys()) < len(cases) and context.job.fetches_left <= _reserve(len(found)):
        context.job.notice("the search for moved pages stopped at the budget of fetches (raise max-fetches)")
    return [
        MoveFinding(health.url, [moves[health.url]])
        if health.url in moves
        else MoveFinding(health.url, [], _why_none(context, health, cases.get(health.url)))
        for health in healths
    ]


def _redirect(health: Health) -> Move | None:
    if health.verdict == "moved" and health.final_url and may_succeed(health.url, health.final_url):
        return Move(health.url, health.final_url, 0.99, health.reason, "redirect")
    return None


def look_again(context: Context, old_urls: Sequence[str]) -> None:
    """Someone who asks where a page went has just seen it fail, whatever the store saw this morning."""
    context.using(max_age=context.job.settings.max_age or 0).fetch(old_urls)


def _cases(context: Context, dead: Sequence[Health], hints: Mapping[str, str]) -> dict[str, Case]:
    old_urls = [health.url for health in dead]
    histories = memory.histories(context, old_urls)
    versions = {health.url: version for health in dead if (version := _last_good(health, histories.get(health.url)))}
    versions |= _archived(context, [url for url in old_urls if url not in versions])
    referrers: defaultdict[str | None, set[str]] = defaultdict(set)
    anchors: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for source, dest, anchor, _ in asking.old_links(context, old_urls):
        referrers[dest].add(source)
        anchors[dest].update([anchor] if anchor else [])
    cases = {}
    for url in old_urls:
        version, hint = versions.get(url), hints.get(url, "")
        title = (
            (version and version.title) or hint or max(sorted(anchors[url]), key=anchors[url].__getitem__, default="")
        )
        cases[url] = Case(url, title, hint, version, referrers[url] - {url})
    return cases


def _last_good(health: Health, history: History | None) -> Version | None:
    """A soft 404 is stored as one more version, perhaps several times."""
    versions = history.versions if history else []
    if versions and history and not history.has_left and health.verdict == "soft_404":
        versions = [version for version in versions if version.title != versions[-1].title]
    return versions[-1] if versions else None


def _archived(context: Context, old_urls: Sequence[str]) -> dict[str, Version]:
    snapshots = asking.last_snapshots(context, old_urls)
    pages = context.fetch([snapshot.snapshot_url for snapshot in snapshots.values()])
    document_ids = {page.url: page.document_id for page in pages}
    versions = {}
    for url, snapshot in snapshots.items():
        if document_id := document_ids.get(snapshot.snapshot_url):
            title = describe(context.store, document_id).title
            seen = int(datetime.fromisoformat(snapshot.captured_at).replace(tzinfo=UTC).timestamp() * 1_000_000)
            versions[url] = Version(document_id, title or "", seen, seen)
    return versions


def _hunt(context: Context, cases: Sequence[Case], method: str | None) -> list[Move]:
    """All sites take each step together, so that they are fetched from in parallel."""
    by_site = defaultdict(list)
    for case in cases:
        by_site[urls.site(case.url)].append(case)
    stored = memory.stored_urls_by_site(context)
    hunts = [Hunt(context, cases, stored.get(site, ()), method) for site, cases in by_site.items()]
    for hunt in hunts:
        hunt.conclude()
    _add_outside_leads(context, hunts, method)
    for _ in range(_ROUNDS):
        wanted = {hunt: hunt.next_urls(_PAGES_IN_A_ROUND) for hunt in hunts}
        batch = list(dict.fromkeys(url for chosen in wanted.values() for url in chosen))
        if context.job.policy.may_fetch:
            reserve = _reserve(sum(len(hunt.moves) for hunt in hunts))
            batch = batch[: max(0, context.job.fetches_left - reserve)]
        if not batch:
            break
        context.fetch(batch)
        for hunt, chosen in wanted.items():
            if chosen:
                hunt.take_in(chosen)
                hunt.conclude()
    return [move for hunt in hunts for move in hunt.moves.values()]


def _reserve(answers: int) -> int:
    """The requests kept back to verify these answers, and one more."""
    return _REQUESTS_TO_VERIFY * (answers + 1)


def _add_outside_leads(context: Context, hunts: Sequence[Hunt], method: str | None) -> None:
    roots = {urls.origin(case.url) + "/": hunt for hunt in hunts if hunt.uses("sitemap") for case in hunt.open_cases}
    for root, listed in Sitemaps(context.store, context.pages, context.job, optional=True).listed(list(roots)).items():
        for url in listed:
            roots[root].add_lead(url, "", "sitemap", "the site's sitemap lists it")
    for hunt in hunts:
        if hunt.uses("search"):
            titles = {case.url: case.hint or case.title for case in hunt.open_cases if case.title}
            # By default the stored pages have been compared already.
            for hit in asking.search_hits(context, titles, with_local=method == "search"):
                hunt.add_lead(hit.url, hit.title or "", "search", "a search for the old title finds it")


def _why_none(context: Context, health: Health, case: Case | None) -> str:
    if case is None:
        return f"it is {health.verdict}: {health.reason}"
    lacking = {
        "no old copy of it is stored or archived": not case.version,
        "no stored page links to it": not case.referrers,
        "its title is unknown (give a hint)": not case.title,
        "the network was not used": not context.job.policy.may_fetch,
    }
    return "; ".join(["no live page is clearly the same", *(what for what, applies in lacking.items() if applies)])
