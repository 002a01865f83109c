"""SharkSearch."""

from __future__ import annotations

import numpy as np

from squeal.crawl.topical.findings import ON_TOPIC
from squeal.crawl.topical.reading import Floats, Reading
from squeal.crawl.topical.strategies.best_first import BestFirst

_DECAY = 0.5
_INHERITED_SHARE = 0.5  # of a link's score; the rest is local
_ANCHOR_SHARE = 0.8  # of the local score; the rest is the context's
_CONTEXT = 10  # terms on each side
_DEPTH = 3  # irrelevant pages in a row, after which a direction is given up


class Shark(BestFirst):
    """A link inherits from its ancestors, and adds the scores of its anchor and the text around it."""

    def begin(self) -> None:
        super().begin()
        self._inherited: dict[str, float] = {}
        self._depth_left: dict[str, int] = {}

    def link_scores(self, url: str, page: Reading) -> Floats:
        score = self.topic.score(page)
        is_relevant = score >= ON_TOPIC
        inherited = _DECAY * (score if is_relevant else self._inherited.get(url, 0.0))
        depth = _DEPTH if is_relevant else self._depth_left.get(url, _DEPTH) - 1
        for child in page.urls:
            self._inherited[child] = max(inherited, self._inherited.get(child, 0.0))
            self._depth_left[child] = max(depth, self._depth_left.get(child, 0))
        anchor = self.topic.span_scores(page, page.anchors)
        context = np.where(anchor >= ON_TOPIC, 1.0, self.topic.span_scores(page, page.around(_CONTEXT)))
        local = _ANCHOR_SHARE * anchor + (1 - _ANCHOR_SHARE) * context
        given_up = depth <= 0  # such links go last, so that a crawl still ends only when its scope is done
        return _INHERITED_SHARE * inherited + (1 - _INHERITED_SHARE) * local - given_up
