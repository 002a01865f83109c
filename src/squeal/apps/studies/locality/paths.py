"""Tables that follow links: how similarity fades with link distance, and whether it can lead a walker to a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from squeal.mining import statistics
from squeal.mining.vectors import Array

MAX_STEPS = 100  # a walk gives up after these; chosen by judgement


class Ball(NamedTuple):
    """The pages within `depth` links of one page, which is not counted itself."""

    depth: int
    pages: int
    mean_distance: float
    similarity: float
    similarity_at_depth: float | None  # None if no page is exactly that far
    related: float | None  # the share of those pages that are related to it
    related_anywhere: float | None  # the same share in the whole store


class DistancePoint(NamedTuple):
    """The means of the fields of `Ball` over the start pages."""

    depth: int
    starts: int
    pages: float
    mean_distance: float
    similarity: float
    similarity_at_depth: float | None
    related: float | None
    related_anywhere: float | None
    cluster_ratio: float | None


class Walk(NamedTuple):
    guide: str
    shortest: int
    steps: int | None  # None if it gave up


class Navigation(NamedTuple):
    """How the walks with one guide fared. The steps are those of the walks that arrived."""

    guide: str
    walks: int
    arrived: float
    median_steps: float | None
    mean_steps: float | None
    mean_shortest: float | None


def balls_around(distances: Array, cosines: Array, is_related: Array, max_depth: int) -> list[Ball]:
    """Return a page's ball of each depth, or none if it has no links. `is_related` is 1, 0, or NaN if unknown."""
    found, others = [], distances > 0
    is_known = others & ~np.isnan(is_related)
    anywhere = statistics.mean(is_related[is_known])
    for depth in range(1, max_depth + 1) if (distances == 1).any() else ():
        near = others & (distances <= depth)
        related = statistics.mean(is_related[near & is_known])
        within = int(near.sum()), float(distances[near].mean()), float(cosines[near].mean())
        at_depth = statistics.mean(cosines[distances == depth])
        found.append(Ball(depth, *within, at_depth, related, None if related is None else anywhere))
    return found


def distance_points(found: Sequence[Ball]) -> list[DistancePoint]:
    points = []
    for depth in sorted({ball.depth for ball in found if ball.similarity_at_depth is not None}):
        own = np.array([ball[1:] for ball in found if ball.depth == depth], float)
        pages, distance, similarity = own[:, :3].mean(axis=0)
        at_depth, related, anywhere = (statistics.mean(column[~np.isnan(column)]) for column in own[:, 3:].T)
        ratio = statistics.ratio(related, anywhere)
        points.append(DistancePoint(depth, len(own), pages, distance, similarity, at_depth, related, anywhere, ratio))
    return points


def scatter_points(found: Sequence[Ball]) -> Array:
    """Return two rows, mean distance and similarity, for the balls that added pages. Others would repeat a point."""
    points = [(ball.mean_distance, ball.similarity) for ball in found if ball.similarity_at_depth is not None]
    return np.array(points).reshape(-1, 2).T


def greedy_steps(links: Any, start: int, target: int, ratings: Array, limit: int) -> int | None:
    """Walk greedily: to the target if it is linked, else to the best rated new page, and back from a dead end.

    Return the steps, those back included, or None if `limit` were not enough.
    """
    path, is_new = [start], np.ones(links.shape[0], bool)
    for step in range(1, limit + 1):
        is_new[path[-1]] = False
        choices = links.indices[links.indptr[path[-1]] : links.indptr[path[-1] + 1]]
        if target in choices:
            return step
        if len(choices := choices[is_new[choices]]):
            path.append(choices[ratings[choices].argmax()])
        elif len(path) > 1:
            path.pop()
        else:
            break
    return None


def navigation(walks: Sequence[Walk]) -> list[Navigation]:
    found = []
    for guide in dict.fromkeys(walk.guide for walk in walks):
        own = [walk for walk in walks if walk.guide == guide]
        steps, shortest = np.array([(w.steps, w.shortest) for w in own if w.steps], float).reshape(-1, 2).T
        median = float(np.median(steps)) if len(steps) else None
        found.append(
            Navigation(guide, len(own), len(steps) / len(own), median, *map(statistics.mean, (steps, shortest)))
        )
    return found
