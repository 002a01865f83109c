"""Ask the outside helpers: stored answers are reused while they are fresh, and the rest is requested."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from squeal.helpers import local, privacy
from squeal.helpers.helper import Ability, Backlink, BadReply, Helper, HelperFailed, Hit, Snapshot, Unanswerable
from squeal.helpers.questions import History, LinksTo, Question, Search
from squeal.helpers.services import Service, Services
from squeal.pages.job import TIME_IS_UP, Job
from squeal.pages.pages import Pages
from squeal.store import answers
from squeal.store.answers import Answer
from squeal.store.database import Store, now
from squeal.store.visits import Age
from squeal.urls import normalize_http

if TYPE_CHECKING:
    from squeal.helpers.session import HttpSession, Throttle
    from squeal.net.client import Client

Names = Collection[str] | None  # None stands for all that are configured
Questions = Sequence[Question[Any]]
Hits = list[tuple[str, str, list[Hit]]]
Backlinks = list[tuple[tuple[str, ...], str, list[Backlink]]]
Snapshots = list[tuple[str, str, list[Snapshot]]]

# Backlinks of each target, at least, where we must intersect them ourselves. No tuning is on record.
_INTERSECTION_DEPTH = 500
_BAD_REPLIES_IN_A_ROW = 3  # after which a helper is taken to be down; chosen by judgement


class OutsideHelpers:
    """Every helper but `local`. An answer is (question, helper, results); the job is told why one is cut short."""

    def __init__(self, store: Store, pages: Pages, plugins: Iterable[type[Helper]] = ()) -> None:
        self._store = store
        self._pages = pages
        self._services = Services(plugins)
        self.throttles: dict[str, Throttle] = {}  # by base URL; they outlast jobs
        self._states: dict[str, _HelperState] = {}

    def search(self, job: Job, queries: Sequence[str], names: Names = None) -> Hits:
        questions = [Search(query, job.settings.tolinks) for query in dict.fromkeys(queries)]
        return _answers(questions, self._ask(job, "search", names, lambda _: questions))

    def snapshots(self, job: Job, urls: Sequence[str], names: Names = None, *, as_pages: bool = False) -> Snapshots:
        """Return each URL's copies in each archive, oldest first. `as_pages` asks only those that replay them."""
        questions = [History(url, job.settings.tolinks) for url in dict.fromkeys(urls) if normalize_http(url) == url]
        states = self._ask(job, "snapshots", names, lambda service: questions * (service.replays or not as_pages))
        return _answers(questions, [state for state in states if state.service.replays or not as_pages])

    def backlinks(self, job: Job, targets: Sequence[tuple[str, ...]], names: Names = None) -> Backlinks:
        """Return the pages that link to all the URLs of a tuple, each with one `Backlink` for each URL, in order."""
        questions = [
            LinksTo.all_of(urls, job.settings.tolinks)
            for urls in dict.fromkeys(targets)
            if urls and all(normalize_http(url) == url for url in urls)
        ]
        states = self._ask(
            job, "backlinks", names, lambda service: [part for q in questions for part in _parts(q, service)]
        )
        return [
            (question.targets, state.service.name, links)
            for question in questions
            for state in states
            if (links := _intersected(question, state)) is not None
        ]

    def enabled(self, job: Job, ability: Ability, names: Names = None) -> list[str]:
        """Return the names of the helpers that would be asked."""
        return [service.name for service in self._services.choose(job.settings, ability, names)]

    def suggestion(self, job: Job, ability: Ability) -> str | None:
        """Say which other helper could be turned on, and how."""
        return self._services.suggestion(job.settings, ability)

    def stored(self, job: Job, ability: Ability) -> list[tuple[Any, str, list[Any]]]:
        """Return the last stored answer of every helper to every question, of any age."""
        found = answers.all_latest(self._store, ability, job.read_time)
        if ability == "backlinks":
            return [(tuple(json.loads(a.question)), a.helper, [Backlink(*row) for row in a.results]) for a in found]
        record = Hit if ability == "search" else Snapshot
        return [(a.question, a.helper, [record(*row) for row in a.results]) for a in found]

    def _ask(
        self, job: Job, ability: Ability, names: Names, questions_for: Callable[[Service], Questions]
    ) -> list[_HelperState]:
        states = [self._state(job, service) for service in self._services.choose(job.settings, ability, names)]
        for name in sorted(set(names or ()) - {local.NAME, *(state.service.name for state in states)}):
            job.notice(f"{name} was not asked: it does not offer {ability}")
        pending = {
            state: questions
            for state in states
            if (questions := state.to_request(questions_for(state.service), is_named=names is not None))
        }
        if pending:
            network = self._pages.network(job)
            try:
                if not network.run_until_time_is_up(job, lambda: self._request_all(job, network.client, pending)):
                    job.mark_partial(f"not every helper had answered: {TIME_IS_UP}")
            finally:  # an interruption loses no answer that has come
                for state in pending:
                    answers.save(self._store, state.unsaved)
                    state.unsaved.clear()
        return states

    async def _request_all(self, job: Job, client: Client, pending: dict[_HelperState, Questions]) -> None:
        """Put each helper's questions one after another, and ask the helpers side by side."""
        import asyncio

        from squeal.helpers.session import Budget, HttpSession, Throttle

        budget = Budget(job, (state.service.name for state in pending))

        async def request_each(state: _HelperState) -> None:
            throttle = self.throttles.setdefault(state.base_url, Throttle())
            session = HttpSession(job, self._store, state.helper, state.base_url, client, budget, throttle)
            for question in pending[state]:
                if not state.has_failed:
                    await state.request(session, question)
            budget.leave(state.service.name)

        async with asyncio.TaskGroup() as tasks:
            for state in pending:
                tasks.create_task(request_each(state))

    def _state(self, job: Job, service: Service) -> _HelperState:
        state = self._states.get(service.name)
        if state is None or state.job.state is not job.state:
            state = self._states[service.name] = _HelperState(job, self._store, service, service.base_url(job.settings))
        state.job = job  # its policy may differ from that of the last question
        return state


@dataclass(eq=False)
class _HelperState:
    """What one job has had from one helper. Each question has one outcome for the whole job."""

    job: Job
    store: Store
    service: Service
    base_url: str
    results: dict[Question[Any], list[Any]] = field(default_factory=dict)
    unsaved: list[Answer] = field(default_factory=list)
    has_failed: bool = False  # and so is left alone for the rest of the job
    bad_replies: int = 0  # to the latest questions, in a row

    @cached_property
    def helper(self) -> Helper:
        return self.service.load()(self.job.settings)

    def to_request(self, questions: Questions, is_named: bool) -> Questions:
        """Answer what the store can, and return the questions that need a request now."""
        job, name = self.job, self.service.name
        unanswered = self._permitted([q for q in dict.fromkeys(questions) if q not in self.results])
        if unanswered:
            self._reuse_stored(unanswered)
        missing = [question for question in unanswered if question not in self.results]
        if not missing or job.policy.stored_only or self.has_failed:
            return []
        if job.settings.as_of or (job.settings.offline and not self.service.works_offline(job.settings)):
            why = "no answer was stored by the as-of time" if job.settings.as_of else "offline, and no answer is stored"
            job.notice(f"{name} was not asked: {why}")
            if is_named:
                job.mark_partial(f"{name}: {why}")
            return []
        if job.policy.dry_run:
            listed = set(job.state.would_fetch)
            job.state.would_fetch += [line for q in missing if (line := f"{name}: {q}") not in listed]
            return []
        return missing

    async def request(self, session: HttpSession, question: Question[Any]) -> None:
        """Put a question to the service. The results that came before a failure are used, but not stored."""
        session.wanted, results = question.wanted, []
        try:
            async for result in question.ask(self.helper, session):
                results.append(result)
        except Exception as error:  # a reply of the wrong shape can raise anything
            self.results[question] = question.select(results)
            self._note_failure(session, question, error)
            return
        self.bad_replies = 0
        self.results[question] = kept = question.select(results)
        if self.helper.may_store:
            name, source = self.service.name, self.service.source(self.job.settings)
            self.unsaved.append(Answer(name, question.ability, question.text, source, now(), question.wanted, kept))

    def _note_failure(self, session: HttpSession, question: Question[Any], error: Exception) -> None:
        session.mark_partial(_reason(error))
        if isinstance(error, HelperFailed) and not isinstance(error, BadReply):
            self.has_failed = True
        elif not isinstance(error, Unanswerable):
            session.notice(f"no complete answer for {question}")
            self.bad_replies += 1
            if self.bad_replies == _BAD_REPLIES_IN_A_ROW:
                self.has_failed = True
                session.mark_partial(f"it failed {self.bad_replies} questions in a row, so it was asked no more")

    def _permitted(self, questions: Questions) -> Questions:
        if not privacy.is_public(self.base_url):
            return questions
        permitted = [question for question in questions if not question.is_confidential()]
        if len(permitted) < len(questions):
            self.job.notice(f"{self.service.name} was not asked about private addresses or URLs with credentials")
        return permitted

    def _reuse_stored(self, questions: Questions) -> None:
        job, texts = self.job, [question.text for question in questions]
        source = self.service.source(job.settings)
        stored = answers.latest(self.store, self.service.name, source, questions[0].ability, texts, job.read_time)
        for question in questions:
            if (answer := stored.get(question.text)) and _is_reusable(job, answer, question):
                self.results[question] = question.select(answer.results)


def _is_reusable(job: Job, answer: Answer, question: Question[Any]) -> bool:
    if job.policy.stored_only or not job.settings.uses_network:
        return True
    age = Age(checked_at=answer.asked_at, verdict="ok", imported=False, size_limit=None)
    is_long_enough = answer.wanted >= question.wanted or question.count(answer.results) < answer.wanted
    return is_long_enough and job.policy.is_fresh(age)


def _reason(error: Exception) -> str:
    if isinstance(error, HelperFailed | Unanswerable):
        return str(error)
    if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
        return "its reply is not JSON"
    return f"its reply has an unexpected shape ({type(error).__name__}: {error})"


def _answers(questions: Questions, states: list[_HelperState]) -> list[tuple[str, str, list[Any]]]:
    return [(q.text, state.service.name, state.results[q]) for q in questions for state in states if q in state.results]


def _parts(question: LinksTo, service: Service) -> list[LinksTo]:
    """Split a question about several targets for a service that takes only one at a time."""
    if service.conjunctive or len(question.targets) == 1:
        return [question]
    return [LinksTo.all_of((target,), max(question.wanted, _INTERSECTION_DEPTH)) for target in question.targets]


def _intersected(question: LinksTo, state: _HelperState) -> list[Backlink] | None:
    """Put the answers to a question's parts together, or return None if one is missing."""
    parts = _parts(question, state.service)
    if not all(part in state.results for part in parts):
        return None
    if len(parts) == 1:
        return state.results[question]
    links = question.intersect([state.results[part] for part in parts])
    for part in parts:
        if len(state.results[part]) == part.wanted and question.count(links) < question.wanted:
            state.job.notice(f"{state.service.name}: only the first {part.wanted:,} {part} were compared")
    return links
