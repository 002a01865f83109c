"""Gather evidence for a batch of URLs, cheapest first, and keep only answers that are live."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from squeal import urls
from squeal.apps.health import DEAD, Diagnosis, Health, health_of
from squeal.apps.moved import DEFAULT, METHODS, Move, MoveFinding
from squeal.apps.moved.history import History, Version, histories
from squeal.apps.moved.search import DeadUrl, MoveSearch
from squeal.errors import one_of
from squeal.formats.times import microseconds
from squeal.helpers import local, privacy
from squeal.helpers.helper import Backlink, Hit, Snapshot
from squeal.pages.problems import Problem, summarize
from squeal.pages.sitemaps import Sitemaps
from squeal.relations.relation import Context
from squeal.store.bodies import describe
from squeal.store.history import visited_urls

# Both are chosen by judgement, not tuned.
_ROUNDS = 10
_PAGES_IN_A_ROUND = 3  # for each dead URL

_REQUESTS_TO_VERIFY = 2  # the page, and a made-up URL beside it


def find_moved(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None
) -> dict[str, list[Move]]:
    """Return each URL's new address, unless it is alive or the evidence is not clear.

    If the budget of fetches ends the search with a dead URL unsolved, the answer is partial.
    """
    findings = _find(context, old_urls, hints, method, context.job.mark_partial)
    for text in summarize(Problem(one.old_url, f"no new address: {one.why_none}") for one in findings if one.why_none):
        context.job.notice(text)
    return {one.old_url: one.moves for one in findings}


def with_new_addresses(
    context: Context, diagnoses: Mapping[str, Diagnosis], hints: Mapping[str, str]
) -> dict[str, Diagnosis]:
    """Add a repair to each URL's diagnosis where one is found.

    A check is complete without repairs, so here the end of the budget is only a notice.
    """
    repaired = dict(diagnoses)
    for finding in _find(context, list(diagnoses), hints, None, context.job.notice):
        verdict, reason, *_ = diagnoses[finding.old_url]
        for move in finding.moves:
            why = reason if move.reason == reason else f"{reason}; {move.reason}"
            repaired[move.old_url] = Diagnosis(verdict, why, move.url, move.confidence)
    return repaired


def trace(context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None) -> list[MoveFinding]:
    """Do as `find_moved`, and for each dead page that was not found, say why and give an archived copy."""
    findings = _find(context, old_urls, hints, method, context.job.mark_partial)
    unsolved = [finding.old_url for finding in findings if not finding.moves]
    with context.job.optional():
        dead = [health.url for health in health_of(context, unsolved) if health.verdict in DEAD]
        copies = {url: snapshot.snapshot_url for url, snapshot in _last_snapshots(context, dead).items()}
    return [finding._replace(snapshot_url=copies.get(finding.old_url)) for finding in findings]


def refetch(context: Context, old_urls: Sequence[str]) -> None:
    """Fetch the URLs anew: whoever asks where a page went has just seen it fail, whatever the store saw earlier."""
    context.using(max_age=context.job.settings.max_age or 0).fetch(old_urls)


def _find(
    context: Context,
    old_urls: Sequence[str],
    hints: Mapping[str, str],
    method: str | None,
    report_budget: Callable[[str], None],
) -> list[MoveFinding]:
    method = None if method is None or method == DEFAULT else one_of("method", method, METHODS)
    context = context.using(refetch_imports=True)
    job, healths = context.job, health_of(context, list(dict.fromkeys(old_urls)))
    moves = {
        health.url: Move(health.url, health.moved_to, 0.99, health.reason, "redirect")
        for health in healths
        if health.moved_to and method in (None, "redirect")
    }
    dead: dict[str, DeadUrl] = {}
    if method != "redirect" and (failing := [health for health in healths if health.verdict in DEAD]):
        skipped_before = job.state.skipped.total()
        with job.optional():
            dead = _describe_dead(context, failing, hints)
            found, was_cut_short = _search(context, list(dead.values()), method)
            verdicts = {health.url: health.verdict for health in health_of(context, [move.url for move in found])}
            was_cut_short |= job.policy.may_fetch and job.state.skipped.total() > skipped_before
        moves |= {move.old_url: move for move in found if verdicts[move.url] == "alive"}
        if was_cut_short and dead.keys() - moves.keys():
            report_budget("the search for moved pages stopped at the budget of fetches (raise max-fetches)")
    return [
        MoveFinding(health.url, [moves[health.url]])
        if health.url in moves
        else MoveFinding(health.url, [], _why_none(context, health, dead.get(health.url)))
        for health in healths
    ]


def _describe_dead(context: Context, failing: Sequence[Health], hints: Mapping[str, str]) -> dict[str, DeadUrl]:
    old_urls = [health.url for health in failing]
    known = histories(context, old_urls)
    versions = {health.url: version for health in failing if (version := _last_good(health, known.get(health.url)))}
    versions |= _archived_versions(context, [url for url in old_urls if url not in versions])
    referrers: defaultdict[str | None, set[str]] = defaultdict(set)
    anchors: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for source, dest, anchor, *_ in _backlinks(context, old_urls):
        referrers[dest].add(source)
        anchors[dest].update([anchor] if anchor else [])
    dead = {}
    for url in old_urls:
        version, hint = versions.get(url), hints.get(url, "")
        usual_anchor = max(sorted(anchors[url]), key=anchors[url].__getitem__, default="")
        title = (version and version.title) or hint or usual_anchor
        dead[url] = DeadUrl(url, title, hint, version, referrers[url] - {url})
    return dead


def _last_good(health: Health, history: History | None) -> Version | None:
    """Return the last real version. A soft 404 is stored as one more version, perhaps several times."""
    versions = history.versions if history else []
    if history and not history.has_left and health.verdict == "soft_404":
        versions = [version for version in versions if version.title != versions[-1].title]
    return versions[-1] if versions else None


def _last_snapshots(context: Context, old_urls: Sequence[str]) -> dict[str, Snapshot]:
    """Return each URL's last good copy. An archive that cannot show its copies would only use up the searches."""
    answers = context.outside.snapshots(context.job, old_urls, as_pages=True)
    good = [(snapshot, url) for url, _, snapshots in answers for snapshot in snapshots if snapshot.status == 200]
    return {url: snapshot for snapshot, url in sorted(good)}


def _archived_versions(context: Context, old_urls: Sequence[str]) -> dict[str, Version]:
    snapshots = _last_snapshots(context, old_urls)
    pages = context.fetch([snapshot.snapshot_url for snapshot in snapshots.values()])
    document_ids = {page.url: page.document_id for page in pages}
    versions = {}
    for url, snapshot in snapshots.items():
        if document_id := document_ids.get(snapshot.snapshot_url):
            seen = microseconds(datetime.fromisoformat(snapshot.captured_at))
            versions[url] = Version(document_id, describe(context.store, document_id).title or "", seen, seen)
    return versions


def _backlinks(context: Context, old_urls: Sequence[str]) -> list[Backlink]:
    """Ask the store, the lake and peers. Archives and titles need the searches, so peers get a quarter of them."""
    job, targets = context.job, [(url,) for url in old_urls]
    answers = context.outside.backlinks(job, targets, ["lake"]) if "lake" in job.settings.helpers else []
    if "peers" in job.settings.helpers and job.settings.uses_network:
        share = math.ceil(max(0, job.settings.max_searches - job.state.searches) / 4)
        answers += context.outside.backlinks(job, targets[:share], ["peers"])
    stored = local.links(context.store, job.read_time, "dest_url", old_urls)
    return stored + [link for _, _, links in answers for link in links]


def _search(context: Context, dead: Sequence[DeadUrl], method: str | None) -> tuple[list[Move], bool]:
    """Return the moves that were found, and whether the budget kept some page from being fetched.

    All sites take each step together, so that they are fetched from in parallel.
    """
    dead_by_site, stored_by_site = defaultdict(list), defaultdict(list)
    for one in dead:
        dead_by_site[urls.site(one.url)].append(one)
    for url in visited_urls(context.store).values():
        stored_by_site[urls.site(url)].append(url)
    searches = [MoveSearch(context, group, stored_by_site[site], method) for site, group in dead_by_site.items()]
    _add_outside_leads(context, searches, method)
    # A page's own site is where it will be found. Referrers and search results elsewhere are only evidence.
    impatient = context.using(caps_waits=True, uncapped_sites=frozenset(dead_by_site))
    was_cut_short = False
    for _ in range(_ROUNDS):
        wanted = {search: search.next_urls(_PAGES_IN_A_ROUND) for search in searches}
        batch = list(dict.fromkeys(url for chosen in wanted.values() for url in chosen))
        # Enough is kept back to verify the answers so far, and one more.
        reserve = _REQUESTS_TO_VERIFY * (sum(len(search.moves) for search in searches) + 1)
        affordable = max(0, context.job.fetches_left - reserve)
        if context.job.policy.may_fetch and affordable < len(batch):
            batch, was_cut_short = batch[:affordable], True
        if not batch:
            break
        impatient.fetch(batch)
        for search, chosen in wanted.items():
            if chosen:
                search.learn_from(chosen)
    return [move for search in searches for move in search.moves.values()], was_cut_short


def _add_outside_leads(context: Context, searches: Sequence[MoveSearch], method: str | None) -> None:
    job, outside = context.job, context.outside
    if method in (None, "sitemap"):
        roots = {urls.origin(dead.url) + "/": search for search in searches for dead in search.unsolved}
        for root, listed in Sitemaps(context.store, context.pages, job, optional=True).listed(list(roots)).items():
            for url in listed:
                roots[root].add_lead(url, "", "sitemap", "the site's sitemap lists it")
    for search in searches if method in (None, "search") else ():
        titles = {dead.url: dead.hint or dead.title for dead in search.unsolved if dead.title}
        # The title of a page at a private address, or behind a password, is not sent out.
        public = [title for url, title in titles.items() if privacy.may_quote(context.store, url)]
        answers = outside.search(job, public, services) if (services := outside.enabled(job, "search")) else []
        hits = [hit for _, _, found in answers for hit in found]
        for title in titles.values() if method else ():  # by default, the stored pages have been compared already
            hits += [Hit(match.url, match.title) for match in local.search(context.store, job, title)[:10]]
        for hit in hits:
            search.add_lead(hit.url, hit.title or "", "search", "a search for the old title finds it")


def _why_none(context: Context, health: Health, dead: DeadUrl | None) -> str:
    if dead is None:
        return f"it is {health.verdict}: {health.reason}"
    causes = {
        "no old copy of it is stored or archived": not dead.version,
        "no stored page links to it": not dead.referrers,
        "its title is unknown (give a hint)": not dead.title,
        "the network was not used": not context.job.policy.may_fetch,
    }
    return "; ".join(["no live page is clearly the same", *(cause for cause, applies in causes.items() if applies)])
