"""Tell a move from a parallel edition: another version, language or platform of the same pages."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from itertools import takewhile

from squeal.mining.rewrites import rewrite_between, stem_of

# Both are chosen by judgement, not tuned.
_MIN_TWINS = 2
_MIN_SHARE = 0.5  # of the pages that are left in the old folder


class Editions:
    """The folders of a site that repeat each other. `staying` are pages that have not moved, `present` all there are.

    >>> staying = ["http://a.test/v2/faq", "http://a.test/v2/news"]
    >>> editions = Editions(staying, [*staying, "http://a.test/v1/faq", "http://a.test/v1/news"])
    >>> [editions.are_parallel("http://a.test/v2/tea", f"http://a.test/{folder}/tea") for folder in ("v1", "v3")]
    [True, False]
    """

    def __init__(self, staying: Iterable[str], present: Iterable[str]) -> None:
        self._staying, self._present = sorted(set(map(stem_of, staying))), set(map(stem_of, present))
        self._known: dict[tuple[str, str], bool] = {}

    def are_parallel(self, old_url: str, url: str) -> bool:
        """Tell whether the step from one address to the other also leads from pages that have stayed to their twins."""
        old_folder, folder, *_ = rewrite_between(old_url, url)
        if old_folder == folder or old_folder == stem_of(old_url):
            return False
        if (old_folder, folder) not in self._known:
            self._known[old_folder, folder] = self._repeats(old_folder + "/", folder + "/")
        return self._known[old_folder, folder]

    def _repeats(self, old_folder: str, folder: str) -> bool:
        later = self._staying[bisect_left(self._staying, old_folder) :]
        left = list(takewhile(lambda stem: stem.startswith(old_folder), later))
        if folder.startswith(old_folder):
            left = [stem for stem in left if not stem.startswith(folder)]
        twins = sum(folder + stem.removeprefix(old_folder) in self._present for stem in left)
        return twins >= max(_MIN_TWINS, _MIN_SHARE * len(left))
