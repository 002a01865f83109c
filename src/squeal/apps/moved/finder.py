"""Gather evidence for a batch of URLs, cheapest first, and keep only answers that are live."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from squeal.apps.health import DEAD, Diagnosis, Health, health_of
from squeal.apps.moved import DEFAULT, METHODS, Move, MoveFinding, reasons
from squeal.apps.moved.conclusions import Conclusion, Conclusions
from squeal.apps.moved.dead_urls import DeadUrl, describe_dead, last_snapshots, with_stale_pages_expired
from squeal.apps.moved.history import histories
from squeal.apps.moved.rounds import run_searches
from squeal.apps.moved.triage import doubtful_redirects, is_missing, stored_spellings
from squeal.errors import one_of
from squeal.pages.problems import Problem, summarize
from squeal.relations.relation import Context

# Both are chosen by judgement, not tuned.
_MAX_GUESSES = 3
_OF_A_REDIRECT = 0.99  # its confidence

_CUT_SHORT = "the search for moved pages stopped at the budget of fetches (raise max-fetches)"


class _Findings(NamedTuple):
    findings: list[MoveFinding]
    was_cut_short: bool  # the budget of fetches ended the search while a dead URL had no answer


def find_moved(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None
) -> dict[str, list[Move]]:
    """Return each URL's new address, unless it is alive or the evidence is not clear.

    If the budget of fetches ends the search with a dead URL unsolved, the answer is partial.
    """
    findings = _find_all(context, old_urls, hints, method, 0)
    _say_why_none(context, findings)
    return {one.old_url: one.moves for one in findings}


def find_with_guesses(context: Context, old_urls: Sequence[str], hints: Mapping[str, str]) -> list[MoveFinding]:
    """Do as `find_moved`, and for each dead page that was not found, give the best guesses."""
    findings = _find_all(context, old_urls, hints, None, _MAX_GUESSES)
    _say_why_none(context, [one for one in findings if not one.guesses])
    return findings


def with_new_addresses(
    context: Context, diagnoses: Mapping[str, Diagnosis], hints: Mapping[str, str]
) -> dict[str, Diagnosis]:
    """Add a repair to each URL's diagnosis where one is found.

    A check is complete without repairs, so here the end of the budget is only a notice.
    """
    repaired = dict(diagnoses)
    findings, was_cut_short = _find(context, list(diagnoses), hints, None, 0)
    if was_cut_short:
        context.job.notice(_CUT_SHORT)
    for finding in findings:
        verdict, reason, *_ = diagnoses[finding.old_url]
        for move in finding.moves:
            why = reason if move.reason == reason else f"{reason}; {move.reason}"
            repaired[move.old_url] = Diagnosis(verdict, why, move.address, move.confidence)
    return repaired


def trace(context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None) -> list[MoveFinding]:
    """Do as `find_moved`, and for each dead page that was not found, say why, guess, and give an archived copy."""
    findings = _find_all(context, old_urls, hints, method, _MAX_GUESSES)
    unsolved = [finding.old_url for finding in findings if not finding.moves]
    with context.job.optional():
        dead = [health.url for health in health_of(context, unsolved) if health.verdict in DEAD]
        copies = {url: snapshot.snapshot_url for url, snapshot in last_snapshots(context, dead).items()}
    return [finding._replace(snapshot_url=copies.get(finding.old_url)) for finding in findings]


def with_asked_fragment(context: Context, move: Move, typed: str) -> Move:
    """Lead to the place that the old address named, if it had a fragment and the new page has that too."""
    if fragment := typed.partition("#")[2]:
        (page,) = context.fetch([move.url])
        if (document := context.document(page)) and unquote(fragment) in (document.fragment_names() or ()):
            return move._replace(fragment=unquote(fragment))
        context.job.notice(f"{move.url} has no #{fragment}")
    return move


def _say_why_none(context: Context, findings: Sequence[MoveFinding]) -> None:
    for text in summarize(Problem(one.old_url, f"no new address: {one.why_none}") for one in findings if one.why_none):
        context.job.notice(text)


def _find_all(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None, max_guesses: int
) -> list[MoveFinding]:
    findings, was_cut_short = _find(context, old_urls, hints, method, max_guesses)
    if was_cut_short:
        context.job.mark_partial(_CUT_SHORT)
    return findings


def _find(
    context: Context, old_urls: Sequence[str], hints: Mapping[str, str], method: str | None, max_guesses: int
) -> _Findings:
    method = None if method is None or method == DEFAULT else one_of("method", method, METHODS)
    context = context.using(refetch_imports=True)
    healths = health_of(context, list(dict.fromkeys(old_urls)))
    sought: dict[str, Health] = {}  # for each URL that is looked for, the health of its spelling in the store
    dead: dict[str, DeadUrl] = {}
    concluded: dict[str, Conclusion] = {}
    was_cut_short = False
    if method != "redirect":
        with context.job.optional():
            missing = [health for health in healths if is_missing(context, health)]
            sought = stored_spellings(context, missing) | ({} if method else doubtful_redirects(context, healths))
            if sought:
                hints = {sought[url].url: hint for url, hint in hints.items() if url in sought}
                dead = describe_dead(context, list(dict.fromkeys(sought.values())), hints)
                concluded, was_cut_short = _search(context, list(dead.values()), method, max_guesses)
    known = histories(context, [health.url for health in healths if health.url not in sought])
    findings = []
    for health in healths:
        url, policy = health.url, context.job.policy
        one = dead[sought[url].url] if url in sought else None
        answer, guesses = concluded.get(one.url if one else url, Conclusion(None))
        if health.moved_to and method in (None, "redirect"):
            answer = _with_redirect(health, health.moved_to, answer)
        if answer:
            findings.append(MoveFinding(url, [answer._replace(old_url=url)]))
        elif one:
            why = reasons.why_not_found(one, policy, takes_hint=one.url in hints)
            findings.append(MoveFinding(url, [], why, guesses=[guess._replace(old_url=url) for guess in guesses]))
        else:
            findings.append(MoveFinding(url, [], reasons.why_not_dead(health, known.get(url), policy)))
    return _Findings(findings, was_cut_short and any(one.old_url in sought and not one.moves for one in findings))


def _with_redirect(health: Health, target: str, found: Move | None) -> Move:
    """Return a redirect as a move, unless the search has found the old page somewhere else."""
    if found and found.url != target:
        return found._replace(reason=f"{found.reason}; it redirects to {target}, which is another page")
    return Move(health.url, target, _OF_A_REDIRECT, health.reason, "redirect", found.fragment if found else None)


def _search(
    context: Context, dead: Sequence[DeadUrl], method: str | None, max_guesses: int
) -> tuple[dict[str, Conclusion], bool]:
    """Return the answers and guesses that are live, and whether the budget kept some page from being fetched."""
    context, job = with_stale_pages_expired(context, dead), context.job
    skipped_before = job.state.skipped.total()
    searches, was_cut_short = run_searches(context, dead, method)
    found = {url: conclusion for search in searches for url, conclusion in Conclusions(search, max_guesses)}
    live = _live(context, [answer for answer, _ in found.values() if answer])
    was_cut_short |= job.policy.may_fetch and job.state.skipped.total() > skipped_before
    live |= _live(context, [guess for _, guesses in found.values() for guess in guesses])
    return {
        url: Conclusion(answer if answer and answer.url in live else None, [one for one in guesses if one.url in live])
        for url, (answer, guesses) in found.items()
    }, was_cut_short


def _live(context: Context, moves: Sequence[Move]) -> set[str]:
    return {health.url for health in health_of(context, [move.url for move in moves]) if health.verdict == "alive"}
