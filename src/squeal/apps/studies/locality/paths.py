"""Tables that follow links: how likeness fades with link distance, and whether it can lead a walker to a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from squeal.mining import statistics
from squeal.mining.vectors import Array


class Reach(NamedTuple):
    """What lies within `depth` links of one page, which is not counted itself."""

    depth: int
    pages: int
    mean_distance: float
    similarity: float
    similarity_at_depth: float | None  # None if no page is exactly that far
    related: float | None  # the share of those pages that are related to it
    related_anywhere: float | None  # the same share in the whole store


class DistancePoint(NamedTuple):
    """Means over the start pages. The fields are those of `Reach`."""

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
    """The steps are those of the walks that arrived."""

    guide: str
    walks: int
    arrived: float
    median_steps: float | None
    mean_steps: float | None
    mean_shortest: float | None


def reaches(distances: Array, cosines: Array, is_related: Array, most: int) -> list[Reach]:
    """For each depth, until no start could get further. `is_related` is 1, 0, or NaN where that is not known."""
    found, others = [], distances > 0
    is_known = others & ~np.isnan(is_related)
    anywhere = statistics.mean(is_related[is_known])
    for depth in range(1, most + 1) if (distances == 1).any() else ():
        near = others & (distances <= depth)
        related = statistics.mean(is_related[near & is_known])
        within = int(near.sum()), float(distances[near].mean()), float(cosines[near].mean())
        at_depth = statistics.mean(cosines[distances == depth])
        found.append(Reach(depth, *within, at_depth, related, None if related is None else anywhere))
    return found


def distance_points(found: Sequence[Reach]) -> list[DistancePoint]:
    points = []
    for depth in sorted({reach.depth for reach in found if reach.similarity_at_depth is not None}):
        own = np.array([reach[1:] for reach in found if reach.depth == depth], float)
        pages, distance, similarity = own[:, :3].mean(axis=0)
        at_depth, related, anywhere = (statistics.mean(column[~np.isnan(column)]) for column in own[:, 3:].T)
        ratio = statistics.ratio(related, anywhere)
        points.append(DistancePoint(depth, len(own), pages, distance, similarity, at_depth, related, anywhere, ratio))
    return points


def growing(found: Sequence[Reach]) -> Array:
    """Two rows, mean distance and similarity, for the reaches that added pages. The others would repeat a point."""
    points = [(reach.mean_distance, reach.similarity) for reach in found if reach.similarity_at_depth is not None]
    return np.array(points).reshape(-1, 2).T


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
