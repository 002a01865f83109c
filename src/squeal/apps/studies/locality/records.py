"""What the study gives."""

from __future__ import annotations

from typing import NamedTuple

from squeal.apps.studies.locality.pairs import Correlation, LinkChance, MapCell, RankingPoint, Share
from squeal.apps.studies.locality.paths import DistancePoint, Navigation


class Figure(NamedTuple):
    measure: str
    value: float | None
    cases: int  # what it rests on: pairs, pages, points, bins or walks
    meaning: str


class Locality(NamedTuple):
    summary: list[Figure]
    correlations: list[Correlation]
    distributions: list[Share]
    maps: list[MapCell]
    rankings: list[RankingPoint]
    distance: list[DistancePoint]
    links: list[LinkChance]
    navigation: list[Navigation]
