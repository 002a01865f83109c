"""Choosing a page's main list from the candidates, or deciding that it has none.

The weights were set by judgement. The thresholds for prose and for parts were tuned with benchmarks/listings.py.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable
from itertools import pairwise
from math import sqrt
from operator import itemgetter
from statistics import fmean

from turbohtml import Element

from squeal.document.records.blocks import Block, PageSummary, jaccard
from squeal.document.records.candidates import Run, candidate_lists, completed
from squeal.document.visible import HEADINGS

_LONG = 400  # characters, beyond which a record counts for no more
_WEIGHT_BY_PIECES = (0, 0.15, 0.45, 0.8, 1)
_LINK_WEIGHT = 1.5
_IMAGE_WEIGHT = 1.5
_PRICE_WEIGHT = 2
_FRAME_WEIGHT = 0.1
_HIDDEN_WEIGHT = 0.2

_SECTION = 200  # characters of plain paragraphs under a heading
_PROSE_SHARE = 0.3  # of a list's records, above which it is a text
_PROSE_PER_POINT = 8  # characters of an article that outweigh one point of a list's score
_PROSE_BELOW = 0.15  # shops put long texts for search engines under their lists
_FEW = 4  # records

_MAX_PARTS = 20
_PART_SCORE = 0.2  # as a share of the best list's
_PART_SIMILAR = 0.2  # Jaccard similarity of shapes
_CELLS_SIMILAR = 0.5

_NAME_TAGS = ("a", "b", "strong")
_PAGER = (
    "a[href]:not([href^='#']):is([rel~=next],[rel~=prev],.next,.prev,.next > *,[href*='page='],[href*='/page/'],"
    ":is([class*=pagina i],[class*=pager i],[class*=paging i],[aria-label*=pagina i]) *)"
)


def main_list(body: Element) -> list[list[list[Element]]]:
    """Return the parts of the page's main list, each as the elements of its records, or nothing if it has none."""
    page = PageSummary(body)
    ranked = _ranked(page, candidate_lists(page))
    if not ranked:
        return []
    parts = _with_like_lists(page, ranked)
    # A list that goes on over several pages is in one piece, and what else is on them would be repeated.
    if len(parts) > 1 and body.select_one(_PAGER):
        del parts[1:]
    parts = [completed(page, _grid_cells(page, runs) or runs) for runs in parts]
    if not _is_main(page, parts):
        return []
    return [[[block.element for block in run] for run in runs] for runs in parts]


def _ranked(page: PageSummary, candidates: list[list[Run]]) -> list[tuple[float, list[Run]]]:
    """Return the lists that could be the main one or a part of it, with their scores, best first."""
    found = []
    best = 0.0
    ceilings = ((_score_ceiling(runs), runs) for runs in candidates)
    for ceiling, runs in sorted(ceilings, key=itemgetter(0), reverse=True):
        if ceiling < _PART_SCORE * best:
            break  # regularity, which is slow to measure, can only lower it
        if not _is_prose(runs):
            found.append((ceiling * _regularity(page, runs), runs))
            best = max(best, found[-1][0])
    return sorted(found, key=itemgetter(0), reverse=True)


def _with_like_lists(page: PageSummary, ranked: list[tuple[float, list[Run]]]) -> list[list[Run]]:
    """Return the best list with those that resemble it and are not much smaller, as on the front page of a shop."""
    best_score, best = ranked[0]
    parts, covered, shape = [best], _covered(best), page.shape(best[0][0])
    for score, runs in ranked[1:_MAX_PARTS]:
        is_like = score > _PART_SCORE * best_score and jaccard(shape, page.shape(runs[0][0])) >= _PART_SIMILAR
        can_join = is_like and all(len(run) == 1 for run in (*best, *runs))
        if can_join and not runs[0][0].in_frame and covered.isdisjoint(inside := _covered(runs)):
            parts.append(runs)
            covered |= inside
    return parts


def _covered(runs: Iterable[Run]) -> set[int]:
    return {index for run in runs for block in run for index in range(block.start, block.end)}


def _is_prose(runs: list[Run]) -> bool:
    """Return whether these are the paragraphs, the sections or the chunks of a text."""
    if sum(_is_paragraph(run[0]) or _is_section(run) for run in runs) > _PROSE_SHARE * len(runs):
        return True
    if runs[0][0].tag == "dt" or 2 * sum(block.prose for run in runs for block in run) < sum(map(_characters, runs)):
        return False
    # Records that are mostly paragraphs also have a link of their own, or else the same number of parts.
    pieces, times = Counter(map(_pieces, runs)).most_common(1)[0]
    have_links = sum(_starts_with_link(run[0]) or any(b.links > b.links_in_prose for b in run) for run in runs)
    return max(have_links, times if pieces > 1 else 0) < (1 - _PROSE_SHARE) * len(runs)


def _first_tag(block: Block) -> str | None:
    """Return the tag of the child with which a block's text starts, or None if it starts with text of its own."""
    first = next((node for node in block.element if node.text.strip()), None)
    return first.tag if isinstance(first, Element) else None


def _starts_with_link(block: Block) -> bool:
    return block.links > 0 and _first_tag(block) in _NAME_TAGS


def _is_paragraph(block: Block) -> bool:
    """Return whether this is running text. A `p` that is a record starts with a link or a name in bold, or is short."""
    if block.tag != "p":
        return False
    first = _first_tag(block)
    return first is None or (block.prose > 0 and first not in _NAME_TAGS)


def _is_section(run: Run) -> bool:
    """Return whether this is a heading that links nowhere, over plain paragraphs."""
    parts = run if len(run) > 1 else [part for part in _unwrapped(run[0]).children if part.pieces]
    if not parts or parts[0].links or _unwrapped(parts[0], until=HEADINGS).tag not in HEADINGS:
        return False
    paragraphs = [part for part in parts if part.tag == "p"]
    return len({part.kind for part in paragraphs}) == 1 and _characters(paragraphs) > _SECTION


def _characters(run: Run) -> int:
    return sum(block.characters for block in run)


def _pieces(run: Run) -> int:
    return run[0].pieces if len(run) == 1 else sum(block.pieces for block in run)


def _list_score(page: PageSummary, runs: list[Run]) -> float:
    """Rate a list by its records and by how alike they are."""
    return _score_ceiling(runs) * _regularity(page, runs)


def _score_ceiling(runs: list[Run]) -> float:
    """Return a list's score if its records were all alike: their weights, times the share that follow a sibling."""
    repetition = 1 - len({run[0].parent for run in runs}) / len(runs)
    return sum(map(_record_weight, runs)) * repetition


def _record_weight(run: Run) -> float:
    """Rate a record. The square root makes many records count for more than the few groups that hold them."""
    characters = pieces = links = images = prices = 0
    for block in run:
        characters += block.characters
        pieces += block.pieces
        links += block.links
        images += block.images
        prices += block.prices
    size = sqrt(min(characters, _LONG)) * _WEIGHT_BY_PIECES[min(pieces, 4)]
    prominence = _FRAME_WEIGHT if run[0].in_frame else _HIDDEN_WEIGHT if run[0].is_hidden else 1
    richness = (_LINK_WEIGHT if links else 1) * (_IMAGE_WEIGHT if images else 1) * (_PRICE_WEIGHT if prices else 1)
    return size * prominence * richness


def _regularity(page: PageSummary, runs: list[Run]) -> float:
    """Return the mean similarity of neighbouring records, in shape and in their number of pieces."""
    shapes = [(frozenset().union(*map(page.shape, run)), _pieces(run)) for run in runs]
    return fmean(jaccard(a, b) * (min(m, n) / max(m, n)) ** 0.5 for (a, m), (b, n) in pairwise(shapes))


def _grid_cells(page: PageSummary, runs: list[Run]) -> list[Run]:
    """Return the records inside `runs` if these are only the rows of a grid, and otherwise nothing."""
    cells = [[cell] for run in runs for row in run for cell in _unwrapped(row).children if cell.pieces]
    if len(cells) <= len(runs) or sum(map(_pieces, cells)) < sum(map(_pieces, runs)):
        return []
    is_rich = fmean(_pieces(cell) > 1 and cell[0].end - cell[0].start > 2 for cell in cells) > 0.9
    has_own_link = fmean(cell[0].links + cell[0].images > 0 or _pieces(cell) > 2 for cell in cells) > 0.9
    is_uniform = len({cell[0].kind for cell in cells}) == 1
    return cells if is_rich and has_own_link and is_uniform and _regularity(page, cells) > _CELLS_SIMILAR else []


def _unwrapped(block: Block, until: Container[str] = ()) -> Block:
    while len(block.children) == 1 and block.tag not in until:
        block = block.children[0]
    return block


def _is_rich(run: Run) -> bool:
    """Return whether a record is too rich for navigation, as a dish in a restaurant's "menu" is."""
    first = run[0]
    return first.pieces > 5 if first.images else first.pieces > 2 and first.prices > 0 and not first.links


def _is_main(page: PageSummary, parts: list[list[Run]]) -> bool:
    """Return whether a list is what its page is for, and not a menu or a small part of an article."""
    best = parts[0]
    if _is_prose(best) or all(run[0].is_hidden for run in best):
        return False
    if best[0][0].in_frame and not (len(best) > _FEW and all(map(_is_rich, best))):
        return False
    inside = _covered(run for runs in parts for run in runs)
    prose = sum(
        (block.characters - block.linked) * (_PROSE_BELOW if block.start > best[-1][0].start else 1)
        for block in page.blocks
        if block.tag == "p" and block.prose
        if not (block.in_frame or block.is_hidden or block.start in inside)
    )
    return prose < _PROSE_PER_POINT * sum(_list_score(page, runs) for runs in parts)
