"""InfoSpiders: a population of learning agents under local selection (ELSA)."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from squeal.crawl.topical.reading import Floats
from squeal.crawl.topical.strategies.agent import Agent
from squeal.crawl.topical.strategies.strategy import Seen, Strategy
from squeal.crawl.topical.topic import Topic

THRESHOLD = 2.0  # the energy at which an agent reproduces; it starts with half
COST = 0.01  # of a visit

_KEYWORDS = 16
_BETA = 50.0  # estimates differ by tenths, and a good link competes with hundreds
_FIRST_WEIGHTS = 0.5  # at most


class InfoSpiders(Strategy):
    def begin(self) -> None:
        self.agents: deque[Agent] = deque()  # in the order of their turns
        self._random = np.random.default_rng(self.random_seed)
        self._on_the_way: dict[str, tuple[Agent, Floats]] = {}

    def reconsider(self, topic: Topic, observed: Sequence[Seen]) -> None:
        self.topic = topic  # what the agents have lived through stays

    def choose(self, most: int) -> list[str]:
        self._on_the_way = {}
        for _ in range(len(self.agents)):
            if len(self._on_the_way) == most:
                break
            agent = self.agents.popleft()
            if url := agent.pick(self.waiting, self._on_the_way, self._random):
                self._on_the_way[url] = agent, agent.frontier[url]
            if agent.frontier:
                self.agents.append(agent)
        return list(self._on_the_way)

    def observe(self, page: Seen) -> None:
        reading = page.reading
        if page.url not in self._on_the_way:
            if reading:
                self.agents.append(self._new_agent(reading.language))
                self.agents[-1].merge(reading, self.waiting)
            return
        agent, inputs = self._on_the_way.pop(page.url)
        payoff = self.topic.score(reading) if reading else 0.0
        agent.learn(inputs, payoff, agent.merge(reading, self.waiting) if reading else 0.0)
        agent.energy += payoff - COST
        if agent.energy <= 0:
            self.agents.remove(agent)
        elif agent.energy >= THRESHOLD and reading:
            self.agents.append(agent.reproduce(self.topic.vector(reading), self._random))

    def _new_agent(self, language: str) -> Agent:
        terms, weights = self.topic.profile(language)
        best = np.argsort(-weights, kind="stable")[:_KEYWORDS]
        first = self._random.uniform(0, _FIRST_WEIGHTS, len(best))
        return Agent(terms[best], np.append(first, 0.0), _BETA, THRESHOLD / 2)
