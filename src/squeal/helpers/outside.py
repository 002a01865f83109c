"""Ask outside helpers: from the store where its answers are fresh, and from the services within the budget."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal, overload

from squeal.helpers.contact import Contact
from squeal.helpers.helper import Ability, Backlink, Helper, Hit, Snapshot
from squeal.helpers.questions import History, LinksTo, Question, Search
from squeal.helpers.services import LOCAL, Service, Services
from squeal.helpers.throttle import Throttle
from squeal.pages.job import Job
from squeal.pages.pages import Pages
from squeal.store import answers
from squeal.store.database import Store
from squeal.urls import is_http, normalize

Names = Collection[str] | None  # None stands for all that are configured
Hits = list[tuple[str, str, list[Hit]]]
Backlinks = list[tuple[tuple[str, ...], str, list[Backlink]]]
Snapshots = list[tuple[str, str, list[Snapshot]]]

_INTERSECTION_DEPTH = 500  # backlinks of each target, at least, where we must intersect them ourselves


class Outside:
    """Answers are (question, helper, results). One that is missing or cut short has its reason in the job."""

    def __init__(self, store: Store, pages: Pages, plugins: Iterable[type[Helper]] = ()) -> None:
        self._store = store
        self._pages = pages
        self._services = Services(plugins)
        self._throttles: defaultdict[str, Throttle] = defaultdict(Throttle)  # by base URL; they outlast jobs
        self._contacts: dict[str, Contact] = {}

    def search(self, job: Job, queries: Sequence[str], names: Names = None) -> Hits:
        questions = [Search(query, job.settings.tolinks) for query in dict.fromkeys(queries)]
        contacts = self._consult(job, "search", names, lambda _: questions)
        return [(q.query, c.service.name, c.results[q]) for q in questions for c in contacts if q in c.results]

    def backlinks(self, job: Job, targets: Sequence[tuple[str, ...]], names: Names = None) -> Backlinks:
        """Pages that link to all the URLs of a tuple, each with one Backlink for each URL, in its order."""
        questions = [
            LinksTo(urls, job.settings.tolinks)
            for urls in dict.fromkeys(targets)
            if urls and all(map(_is_web_url, urls))
        ]
        contacts = self._consult(
            job, "backlinks", names, lambda service: [part for q in questions for part in _parts(q, service)]
        )
        return [
            (question.targets, contact.service.name, links)
            for question in questions
            for contact in contacts
            if (links := _put_together(question, contact)) is not None
        ]

    def snapshots(self, job: Job, urls: Sequence[str], names: Names = None) -> Snapshots:
        """Oldest first."""
        questions = [History(url, job.settings.tolinks) for url in dict.fromkeys(urls) if _is_web_url(url)]
        contacts = self._consult(job, "snapshots", names, lambda _: questions)
        return [(q.url, c.service.name, c.results[q]) for q in questions for c in contacts if q in c.results]

    def able(self, job: Job, ability: Ability, names: Names = None) -> list[str]:
        """Who would be asked."""
        return [service.name for service in self._services.choose(job.settings, ability, names)]

    def suggestion(self, job: Job, ability: Ability) -> str | None:
        """Which helper could be turned on, and how."""
        return self._services.suggestion(job.settings, ability)

    @overload
    def stored(self, job: Job, ability: Literal["search"]) -> Hits: ...
    @overload
    def stored(self, job: Job, ability: Literal["backlinks"]) -> Backlinks: ...
    @overload
    def stored(self, job: Job, ability: Literal["snapshots"]) -> Snapshots: ...
    def stored(self, job: Job, ability: Ability) -> list[tuple[Any, str, list[Any]]]:
        """The last stored answer of every helper to every question, of any age."""
        found = answers.all_latest(self._store, ability, job.read_time)
        if ability == "backlinks":
            return [(tuple(json.loads(a.question)), a.helper, [Backlink(*row) for row in a.results]) for a in found]
        record = Hit if ability == "search" else Snapshot
        return [(a.question, a.helper, [record(*row) for row in a.results]) for a in found]

    def _consult(
        self, job: Job, ability: Ability, names: Names, questions: Callable[[Service], Sequence[Question[Any]]]
    ) -> list[Contact]:
        contacts = [self._contact(job, service) for service in self._services.choose(job.settings, ability, names)]
        for name in sorted(set(names or ()) - {LOCAL, *(contact.service.name for contact in contacts)}):
            job.notice(f"{name} was not asked: it does not offer {ability}")
        due = [
            (contact, missing)
            for contact in contacts
            if (missing := contact.due(questions(contact.service), named=names is not None))
        ]
        if due:
            from squeal.helpers.asking import ask_all  # brings in asyncio and aiohttp

            network = self._pages.network(job)
            try:
                network.run(job, lambda: ask_all(job, network.client, due))
            finally:
                for contact, _ in due:
                    contact.save()
        return contacts

    def _contact(self, job: Job, service: Service) -> Contact:
        contact = self._contacts.get(service.name)
        if contact is None or contact.job.state is not job.state:
            base_url = service.base_url(job.settings)
            contact = Contact(job, self._store, service, base_url, self._throttles[base_url])
            self._contacts[service.name] = contact
        contact.job = job  # its policy may differ from that of the last question
        return contact


def _is_web_url(url: str) -> bool:
    return is_http(url) and normalize(url) == url


def _parts(question: LinksTo, service: Service) -> list[LinksTo]:
    if service.conjunctive or len(question.targets) == 1:
        return [question]
    return [LinksTo((target,), max(question.wanted, _INTERSECTION_DEPTH)) for target in question.targets]


def _put_together(question: LinksTo, contact: Contact) -> list[Backlink] | None:
    parts = _parts(question, contact.service)
    if not all(part in contact.results for part in parts):
        return None
    if len(parts) == 1:
        return contact.results[question]
    links = question.intersect([contact.results[part] for part in parts])
    for part in parts:
        if len(contact.results[part]) == part.wanted and question.count(links) < question.wanted:
            contact.job.notice(f"{contact.service.name}: only the first {part.wanted:,} {part} were compared")
    return links
