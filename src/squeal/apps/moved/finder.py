"""Gather evidence for a batch of URLs, cheapest first, and keep only answers that are live."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from squeal import urls
from squeal.apps.health import DEAD, Diagnosis, Health, health_of
from squeal.apps.moved import DEFAULT, METHODS, Move, MoveFinding
from squeal.apps.moved.dead_urls import DeadUrl, describe_dead, last_snapshots, looking_again
from squeal.apps.moved.search import MoveSearch
from squeal.apps.moved.weighing import Weighing
from squeal.errors import one_of
from squeal.helpers import local, privacy
from squeal.helpers.helper import Hit
from squeal.pages.problems import Problem, summarize
from squeal.pages.sitemaps import Sitemaps
from squeal.relations.relation import Context
from squeal.store.history import visited_urls

# All are chosen by judgement, not tuned.
_ROUNDS = 10
_PAGES_IN_A_ROUND = 3  # for each dead URL
_GUESSES = 3

_REQUESTS_TO_VERIFY = 2  # the page, and a made-up URL beside it


def find_moved(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None
) -> dict[str, list[Move]]:
    """Return each URL's new address, unless it is alive or the evidence is not clear.

    If the budget of fetches ends the search with a dead URL unsolved, the answer is partial.
    """
    findings = _find(context, old_urls, hints, method, context.job.mark_partial)
    _say_why_none(context, findings)
    return {one.old_url: one.moves for one in findings}


def find_with_guesses(context: Context, old_urls: Sequence[str], hints: Mapping[str, str]) -> list[MoveFinding]:
    """Do as `find_moved`, and for each dead page that was not found, give the best guesses."""
    findings = _find(context, old_urls, hints, None, context.job.mark_partial, _GUESSES)
    _say_why_none(context, [one for one in findings if not one.guesses])
    return findings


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
            repaired[move.old_url] = Diagnosis(verdict, why, move.address, move.confidence)
    return repaired


def trace(context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None) -> list[MoveFinding]:
    """Do as `find_moved`, and for each dead page that was not found, say why, guess, and give an archived copy."""
    findings = _find(context, old_urls, hints, method, context.job.mark_partial, _GUESSES)
    unsolved = [finding.old_url for finding in findings if not finding.moves]
    with context.job.optional():
        dead = [health.url for health in health_of(context, unsolved) if health.verdict in DEAD]
        copies = {url: snapshot.snapshot_url for url, snapshot in last_snapshots(context, dead).items()}
    return [finding._replace(snapshot_url=copies.get(finding.old_url)) for finding in findings]


def refetch(context: Context, old_urls: Sequence[str]) -> None:
    """Fetch the URLs anew: whoever asks where a page went has just seen it fail, whatever the store saw earlier."""
    context.using(max_age=context.job.settings.max_age or 0).fetch(old_urls)


def _say_why_none(context: Context, findings: Sequence[MoveFinding]) -> None:
    for text in summarize(Problem(one.old_url, f"no new address: {one.why_none}") for one in findings if one.why_none):
        context.job.notice(text)


def _find(
    context: Context,
    old_urls: Sequence[str],
    hints: Mapping[str, str],
    method: str | None,
    report_budget: Callable[[str], None],
    max_guesses: int = 0,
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
    guesses: defaultdict[str, list[Move]] = defaultdict(list)
    if method != "redirect" and (failing := [health for health in healths if health.verdict in DEAD]):
        skipped_before = job.state.skipped.total()
        with job.optional():
            dead = describe_dead(context, failing, hints)
            context = looking_again(context, dead.values())
            searches, was_cut_short = _search(context, list(dead.values()), method)
            found, guessed = _conclude(context, searches, method, max_guesses)
            moves |= {move.old_url: move for move in _live(context, found)}
            was_cut_short |= job.policy.may_fetch and job.state.skipped.total() > skipped_before
            for guess in _live(context, guessed):
                guesses[guess.old_url].append(guess)
        if was_cut_short and dead.keys() - moves.keys():
            report_budget("the search for moved pages stopped at the budget of fetches (raise max-fetches)")
    return [
        MoveFinding(health.url, [moves[health.url]])
        if health.url in moves
        else MoveFinding(health.url, [], _why_none(context, health, dead.get(health.url)), guesses=guesses[health.url])
        for health in healths
    ]


def _conclude(
    context: Context, searches: Sequence[MoveSearch], method: str | None, max_guesses: int
) -> tuple[list[Move], list[Move]]:
    """Return the answers and the guesses. Clear matches stand, and the rest is weighed unless a method is named."""
    answers, guesses = [], []
    for search in searches:
        weighing = Weighing(context, search)
        answers += [weighing.with_section(move) for move in search.moves.values()]
        unmatched = [one for url, one in search.dead.items() if url not in search.moves]
        for url, candidates in weighing.candidates(unmatched).items() if unmatched and not method else ():
            if candidates[0].is_sure:
                answers.append(weighing.explain(url, candidates[0]))
            else:
                likely = [one for one in candidates if one.is_plausible][:max_guesses]
                guesses += [weighing.explain(url, one) for one in likely]
    return answers, guesses


def _live(context: Context, moves: Sequence[Move]) -> list[Move]:
    healths = health_of(context, [move.url for move in moves])
    return [move for move, health in zip(moves, healths, strict=True) if health.verdict == "alive"]


def _search(context: Context, dead: Sequence[DeadUrl], method: str | None) -> tuple[list[MoveSearch], bool]:
    """Return the finished search of each site, and whether the budget kept some page from being fetched.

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
        # Pages that are stored and fresh only have to be read.
        stale = (url for search, chosen in wanted.items() for url in chosen if not search.is_fresh(url))
        batch = list(dict.fromkeys(stale))
        # Enough is kept back to verify the answers so far, and one more.
        reserve = _REQUESTS_TO_VERIFY * (sum(len(search.moves) for search in searches) + 1)
        affordable = max(0, context.job.fetches_left - reserve)
        if context.job.policy.may_fetch and affordable < len(batch):
            batch, was_cut_short = batch[:affordable], True
        if not any(wanted.values()) or (was_cut_short and not batch):
            break
        impatient.fetch(batch)
        for search, chosen in wanted.items():
            if chosen:
                search.learn_from(chosen)
    return searches, was_cut_short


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
