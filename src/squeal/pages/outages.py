"""Telling a host that is down from an outage of our own: its silence counts only while other sites answer."""

from __future__ import annotations

from collections.abc import Iterable

from squeal import urls
from squeal.net.addresses import is_loopback
from squeal.store.writer import Visit

WITNESS_WINDOW = 60_000_000  # microseconds around a failure in which another site's answer is evidence; by judgement


class UnansweredVisits:
    """The visits that got no answer. Each is held back until it is known whether the network was up."""

    def __init__(self) -> None:
        self.held: list[Visit] = []
        # Of the two latest hosts to answer, one is not the silent one. Loopback is evidence only for itself.
        self._answers: dict[bool, dict[str, int]] = {True: {}, False: {}}

    def note_answer(self, url: str, at: int) -> None:
        host, answers = urls.authority(url), self._answers[_is_local(url)]
        answers.pop(host, None)
        answers[host] = at
        if len(answers) > 2:
            del answers[next(iter(answers))]

    def release_witnessed(self) -> list[Visit]:
        """Return the held visits that failed while another host answered."""
        released: list[Visit] = []
        held, self.held = self.held, []
        for visit in held:
            (released if self._has_witness(visit) else self.held).append(visit)
        return released

    def release_rest(self) -> Iterable[Visit]:
        """Return the other held visits, marked as not counting against their pages."""
        held, self.held = self.held, []
        for visit in held:
            visit.may_be_our_outage = True
        return held

    def _has_witness(self, visit: Visit) -> bool:
        host, answers = urls.authority(visit.final_url), self._answers[_is_local(visit.final_url)]
        return any(other != host and abs(at - visit.at) <= WITNESS_WINDOW for other, at in answers.items())


def _is_local(url: str) -> bool:
    return is_loopback(urls.host(url) or "")
