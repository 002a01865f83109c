"""InfoSpiders: a population of agents that learn by Q-learning and evolve by local selection (ELSA)."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

from squeal.crawl.topical.page_terms import Floats, Integers, PageTerms
from squeal.crawl.topical.strategies.base import Observation, Strategy
from squeal.crawl.topical.topic import Topic, Vector

# These two were tuned with benchmarks/topical.py.
_BETA = 50.0  # of the softmax: estimates differ by tenths, and a good link competes with hundreds
_LEARNING_RATE = 0.02
# These two are recalled from the InfoSpiders papers, and the rest were chosen by judgement.
_DISCOUNT = 0.5  # of Q-learning
_CLONING_ENERGY = 2.0  # an agent starts with half of it

_VISIT_COST = 0.01  # energy
_KEYWORDS = 16
_MAX_INITIAL_WEIGHT = 0.5  # at most
_WINDOW = 50  # terms on each side of a link
_MAX_FRONTIER = 1024  # links
_WEIGHT_NOISE = 0.25  # the share by which a mutation may change a weight, or beta
_KEYWORD_MUTATION = 0.5  # its probability


def link_inputs(page: PageTerms, keywords: Integers) -> Floats:
    """Return a row for each link: each keyword's sum of 1 / distance over its occurrences, and 1 for the bias."""
    inputs = np.ones((len(page.urls), len(keywords) + 1))
    starts, ends = page.anchors[:, :1], page.anchors[:, 1:]
    reach = page.around(_WINDOW)
    places = reach[:, :1] + np.arange(int((reach[:, 1] - reach[:, 0]).max(initial=0)))
    distances = 1 + np.maximum(0, np.maximum(starts - places, places - ends + 1))
    nearness = (places < reach[:, 1:]) / distances
    terms = page.terms[np.minimum(places, len(page.terms) - 1)]
    for column, keyword in enumerate(keywords):
        inputs[:, column] = (nearness * (terms == keyword)).sum(axis=1)
    return inputs


@dataclass(eq=False)
class Agent:
    """One spider: keywords, a neural net that estimates links from them, some energy, and the links it knows."""

    keywords: Integers
    weights: Floats  # of a net with one layer: one for each keyword, and the bias
    beta: float  # how much it trusts its estimates
    energy: float
    frontier: dict[str, Floats] = field(default_factory=dict)  # the net's inputs for each link

    def estimates(self, inputs: Floats) -> Floats:
        outputs: Floats = np.tanh((inputs * self.weights).sum(axis=-1))
        return outputs

    def pick(self, waiting: Container[str], taken: Container[str], random: np.random.Generator) -> str | None:
        """Pick a link by softmax: at random, with odds of exp(beta * estimate)."""
        self.frontier = {url: inputs for url, inputs in self.frontier.items() if url in waiting}
        if not (free := [url for url in self.frontier if url not in taken]):
            return None
        estimates = self.estimates(np.array([self.frontier[url] for url in free]))
        odds = np.exp(self.beta * (estimates - estimates.max()))
        return free[random.choice(len(free), p=odds / odds.sum())]

    def merge(self, page: PageTerms, waiting: Container[str]) -> float:
        """Take on the page's links, and return the estimate of the best."""
        inputs = link_inputs(page, self.keywords)
        estimates = self.estimates(inputs)
        new = [link for link, url in enumerate(page.urls) if url in waiting]
        for link in new:
            known = self.frontier.get(page.urls[link])
            if known is None or estimates[link] > self.estimates(known):
                self.frontier[page.urls[link]] = inputs[link]
        if len(self.frontier) > _MAX_FRONTIER:
            links = list(self.frontier.items())
            order = np.argsort(-self.estimates(np.array(list(self.frontier.values()))), kind="stable")
            self.frontier = dict(links[link] for link in order[:_MAX_FRONTIER])
        return float(estimates[new].max()) if new else 0.0

    def learn(self, inputs: Floats, payoff: float, best_next: float) -> None:
        """Take a Q-learning step: move a followed link's estimate towards its payoff plus what that leads to."""
        estimate = float(self.estimates(inputs))
        error = payoff + _DISCOUNT * best_next - estimate
        self.weights = self.weights + _LEARNING_RATE * error * (1 - estimate**2) * inputs

    def reproduce(self, page: Vector, random: np.random.Generator) -> Agent:
        """Return an offspring with half of the energy and frontier. It may trade a keyword for a term of the page."""
        self.energy /= 2
        links = list(self.frontier.items())
        self.frontier = dict(links[::2])
        noise = 1 + random.uniform(-_WEIGHT_NOISE, _WEIGHT_NOISE, len(self.weights) + 1)
        child = Agent(
            self.keywords.copy(), self.weights * noise[1:], self.beta * noise[0], self.energy, dict(links[1::2])
        )
        odds = page.weights**2 * ~np.isin(page.terms, self.keywords)
        if odds.any() and len(self.keywords) and random.random() < _KEYWORD_MUTATION:
            weakest = int(np.abs(child.weights[:-1]).argmin())
            child.keywords[weakest] = random.choice(page.terms, p=odds / odds.sum())
            kept = np.arange(len(self.weights)) != weakest
            child.frontier = {url: inputs * kept for url, inputs in child.frontier.items()}
        return child


class InfoSpiders(Strategy):
    def reset(self) -> None:
        self.agents: deque[Agent] = deque()  # in the order of their turns
        self._random = np.random.default_rng(self.random_seed)
        self._pending: dict[str, tuple[Agent, Floats]] = {}

    def rescore(self, topic: Topic, observed: Sequence[Observation]) -> None:
        self.topic = topic  # the agents keep what they have learned

    def choose(self, limit: int) -> list[str]:
        self._pending = {}
        for _ in range(len(self.agents)):
            if len(self._pending) == limit:
                break
            agent = self.agents.popleft()
            if url := agent.pick(self.waiting, self._pending, self._random):
                self._pending[url] = agent, agent.frontier[url]
            if agent.frontier:
                self.agents.append(agent)
        return list(self._pending)

    def observe(self, page: Observation) -> None:
        text = page.text
        if page.url not in self._pending:
            if text:
                self.agents.append(self._new_agent(text.language))
                self.agents[-1].merge(text, self.waiting)
            return
        agent, inputs = self._pending.pop(page.url)
        payoff = self.topic.score(text) if text else 0.0
        agent.learn(inputs, payoff, agent.merge(text, self.waiting) if text else 0.0)
        agent.energy += payoff - _VISIT_COST
        if agent.energy <= 0:
            self.agents.remove(agent)
        elif agent.energy >= _CLONING_ENERGY and text:
            self.agents.append(agent.reproduce(self.topic.vector(text), self._random))

    def _new_agent(self, language: str) -> Agent:
        terms, weights = self.topic.profile(language)
        best = np.argsort(-weights, kind="stable")[:_KEYWORDS]
        first = self._random.uniform(0, _MAX_INITIAL_WEIGHT, len(best))
        return Agent(terms[best], np.append(first, 0.0), _BETA, _CLONING_ENERGY / 2)
