"""One InfoSpider: keywords, a neural net that estimates links from them, some energy, and the links that it knows."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from squeal.crawl.topical.reading import Floats, Integers, Reading
from squeal.crawl.topical.vectors import Vector

DISCOUNT = 0.5  # mu
LEARNING_RATE = 0.02

_WINDOW = 50  # terms on each side of a link
_REMEMBERED = 1024  # links
_WEIGHT_NOISE = 0.25  # the share by which a mutation may change a weight, or beta
_KEYWORD_MUTATION = 0.5  # its probability


def link_inputs(page: Reading, keywords: Integers) -> Floats:
    """A row for each link: for each keyword the sum of 1 / distance over its occurrences, and then 1 for the bias."""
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
    keywords: Integers
    weights: Floats  # of a net with one layer: one for each keyword, and the bias
    beta: float  # how much it trusts its estimates
    energy: float
    frontier: dict[str, Floats] = field(default_factory=dict)  # the net's inputs for each link

    def estimates(self, inputs: Floats) -> Floats:
        outputs: Floats = np.tanh((inputs * self.weights).sum(axis=-1))
        return outputs

    def pick(self, waiting: Container[str], taken: Container[str], random: np.random.Generator) -> str | None:
        """At random, with odds of exp(beta * estimate)."""
        self.frontier = {url: inputs for url, inputs in self.frontier.items() if url in waiting}
        if not (free := [url for url in self.frontier if url not in taken]):
            return None
        estimates = self.estimates(np.array([self.frontier[url] for url in free]))
        odds = np.exp(self.beta * (estimates - estimates.max()))
        return free[random.choice(len(free), p=odds / odds.sum())]

    def merge(self, page: Reading, waiting: Container[str]) -> float:
        """Take on the page's links. Returns the estimate of the best."""
        inputs = link_inputs(page, self.keywords)
        estimates = self.estimates(inputs)
        new = [link for link, url in enumerate(page.urls) if url in waiting]
        for link in new:
            known = self.frontier.get(page.urls[link])
            if known is None or estimates[link] > self.estimates(known):
                self.frontier[page.urls[link]] = inputs[link]
        if len(self.frontier) > _REMEMBERED:
            links = list(self.frontier.items())
            order = np.argsort(-self.estimates(np.array(list(self.frontier.values()))), kind="stable")
            self.frontier = dict(links[link] for link in order[:_REMEMBERED])
        return float(estimates[new].max()) if new else 0.0

    def learn(self, inputs: Floats, payoff: float, best_next: float) -> None:
        """Q-learning: the link that was followed should have been estimated at its payoff and what that leads to."""
        estimate = float(self.estimates(inputs))
        error = payoff + DISCOUNT * best_next - estimate
        self.weights = self.weights + LEARNING_RATE * error * (1 - estimate**2) * inputs

    def reproduce(self, page: Vector, random: np.random.Generator) -> Agent:
        """The offspring gets half of the energy and the frontier. It may trade a keyword for a term of this page."""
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
