"""Choosing the blocks to keep, given each one's chance of being content.

The classifier judges text piece by piece. The rules here make a whole document of its choice, with no holes in it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from turbohtml import Element

from squeal.document.article.blocks import Blocks, Flags, Numbers
from squeal.document.decoding import Tree
from squeal.document.visible import HEADINGS

# BULK and SHORT were set by judgement, and the others by cross-validation among a few values.
SWITCH_COST = 1  # bytes of text that it costs to treat a block otherwise than its parent
BLOCK_WEIGHT = 20  # bytes added to each block's size
LONG = 100  # bytes, from which a repeated block is dropped
SHORT = 1000  # bytes in a main landmark, below which the classifier has too little to judge by
BULK = 0.9  # of the chosen text, which the root of a manual's page holds
CODE_SHARE = 0.15  # of the chosen blocks, which hold code on a manual's page

_FRAME_NAME = re.compile(
    r"<(?:nav|aside|footer|form|button|dialog)>|nav(?:bar|igation|header|footer)?|menu|sidebar|breadcrumbs?|footer"
    r"|toolbar|pagination|pager|share|sharing|social|related|comments|feedback|avatar|ads?|navbox|catlinks"
    r"|dropdown"
).fullmatch
_NOTE_NAMES = ("note", "footnote", "footnotes", "admonition")  # manuals write these as `aside`
_BOX_TAGS = frozenset({"div", "section", "table", "ul", "header", "nav", "aside", "footer", "form", "button", "dialog"})
_PROSE_TAGS = frozenset(
    {"p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "table", "caption", "tr", "th", "td", *HEADINGS}
)
_EXHIBIT_NAMES = frozenset({"<figure>", "math", "katex", "mathjax", "equation", "formula"})
_MANUAL_TOOLS = ("docutils", "sphinx", "mkdocs", "docbook", "javadoc", "doxygen", "rustdoc", "docusaurus", "mediawiki")
_SPHINX = 'link[href*="_static/pygments"]'  # it names no generator on some pages
_MADE_AS_MANUAL = ",".join([_SPHINX, *(f"meta[name=generator i][content*={tool} i]" for tool in _MANUAL_TOOLS)])


def select_blocks(blocks: Blocks, chances: Numbers, tree: Tree) -> list[bool]:
    """Return whether each block is kept. `chances` has a value for each block with text."""
    is_frame = np.array(list(map(_is_frame, blocks.tags, blocks.names)))
    kept = _most_likely(blocks, chances, is_frame)
    _fill_holes(blocks, kept, is_frame)
    _keep_headings(blocks, kept, is_frame)
    if _is_manual(blocks, kept, tree):
        return _whole_document(blocks, kept, is_frame)
    _keep_structure_of_short_page(blocks, kept, is_frame)
    _drop_repeats(blocks, kept)
    return kept


@lru_cache(maxsize=8192)
def _is_frame(tag: str, names: frozenset[str]) -> bool:
    return tag in _BOX_TAGS and any(map(_FRAME_NAME, names)) and names.isdisjoint(_NOTE_NAMES)


def _most_likely(blocks: Blocks, chances: Numbers, is_frame: Flags) -> list[bool]:
    sizes = blocks.sizes[blocks.with_text]
    cut = _threshold(chances, sizes)
    gains = np.where(is_frame & (blocks.within(blocks.sizes) == 0), -2.0 * SWITCH_COST, 0)  # such as a row of icons
    gains[blocks.with_text] = (chances - cut) * (sizes + BLOCK_WEIGHT)
    wholes = _listings_and_tables(blocks)
    costs = np.where(blocks.along_path(wholes) > wholes, np.inf, SWITCH_COST)
    kept = _smooth(blocks.parents, gains.tolist(), costs.tolist())
    return kept if any(kept) else [True] * len(blocks)  # a page that is all frame keeps it


def _threshold(chances: Numbers, sizes: Numbers) -> float:
    """Return the cut that maximises the expected F1, which is half of that maximum (Lipton et al., 2014)."""
    order = np.argsort(-chances)
    return float(np.max(np.cumsum((chances * sizes)[order]) / (np.cumsum(sizes[order]) + chances @ sizes)))


def _listings_and_tables(blocks: Blocks) -> Numbers:
    """Return 1 for each listing of code and each table of data. These go or stay whole."""
    tables = blocks.tagged("table")
    holds_data = (blocks.within(tables) == 1) & (blocks.within(blocks.tagged("th")) > 0)
    return np.where(holds_data, tables, 0) + blocks.tagged("pre")


def _smooth(parents: list[int], gains: list[float], costs: list[float]) -> list[bool]:
    """Return the choice with the highest total gain, less a cost for each block that differs from its parent.

    This is the Viterbi algorithm on a tree. A block with no text, such as a picture, follows its parent.
    """
    for at in range(len(parents) - 1, 0, -1):
        gain, cost = gains[at], costs[at]
        gains[parents[at]] += cost if gain > cost else -cost if gain < -cost else gain
    kept = [gains[0] > 0]
    for at in range(1, len(parents)):
        kept.append(gains[at] > 0 if abs(gains[at]) > costs[at] else kept[parents[at]])
    return kept


def _fill_holes(blocks: Blocks, kept: list[bool], is_frame: Flags) -> None:
    """Keep, inside what is kept, the plain markup that authors write, and code, tables, figures and formulas."""
    is_plain = [tag in _PROSE_TAGS and len(names) == 1 for tag, names in zip(blocks.tags, blocks.names, strict=True)]
    exhibits = _listings_and_tables(blocks) + [not names.isdisjoint(_EXHIBIT_NAMES) for names in blocks.names]
    in_exhibits = blocks.within(blocks.sizes * (blocks.along_path(exhibits) > 0))
    follows_parent = is_plain | ((in_exhibits > blocks.within(blocks.sizes) / 2) & ~is_frame)
    landmarks = blocks.tagged("main", "article")
    is_mostly_kept = landmarks * blocks.within(blocks.sizes * kept) > blocks.within(blocks.sizes) / 2
    for at in np.flatnonzero(follows_parent).tolist():
        parent = blocks.parents[at]
        kept[at] = kept[at] or kept[parent] or bool(is_mostly_kept[parent])


def _drop_repeats(blocks: Blocks, kept: list[bool]) -> None:
    """Keep a long paragraph only once. Pages repeat text in carousels, in quoted posts and for other screen sizes."""
    seen = set()
    is_structured = blocks.along_path(_listings_and_tables(blocks)) > 0
    for at in np.flatnonzero((blocks.sizes >= LONG) & ~is_structured & kept).tolist():
        kept[at] = blocks.texts[at] not in seen
        seen.add(blocks.texts[at])


def _is_manual(blocks: Blocks, kept: list[bool], tree: Tree) -> bool:
    """Return whether the page is reference material, whose indexes and lists of links are content too."""
    chosen = np.sign(blocks.sizes) * kept
    return (
        bool(chosen @ np.sign(blocks.code) > CODE_SHARE * chosen.sum())
        or (tree.select_one("head") or tree).select_one(_MADE_AS_MANUAL) is not None
    )


def _whole_document(blocks: Blocks, kept: list[bool], is_frame: Flags) -> list[bool]:
    """Return all of the main landmark, or else of the block with the bulk of the kept text, less any frame."""
    inside = blocks.within(blocks.sizes * kept)
    landmark = max(
        _main_landmarks(blocks, blocks.within(blocks.sizes) > 0), key=lambda at: (inside[at], at), default=None
    )
    root = landmark or np.flatnonzero(inside >= BULK * inside[0])[-1]
    in_root = (root <= np.arange(len(blocks))) & (np.arange(len(blocks)) < blocks.ends[root])
    # A chapter may be about menus or comments, and have that word as its id.
    is_frame = is_frame.copy()
    for at in np.flatnonzero(is_frame):
        is_frame[at] = not blocks.elements[at].matches("section:not([class]),[class=section]")
    has_prose = blocks.within(blocks.tagged("p", "pre", "dd") * kept) > 0
    in_frame = blocks.along_path(is_frame * ~has_prose * (inside < inside[0] / 2)) > 0
    return list((in_root | (np.array(kept) & (landmark is None))) & ~in_frame)


def _keep_structure_of_short_page(blocks: Blocks, kept: list[bool], is_frame: Flags) -> None:
    """Keep the headings, code and tables of a short main landmark, except those in a frame inside it."""
    sizes = blocks.within(blocks.sizes)
    root = next(_main_landmarks(blocks, (sizes > 0) & (sizes < SHORT)), None)
    if root is None:
        return
    structures = blocks.along_path(blocks.tagged("pre", "table", *HEADINGS))
    frames = blocks.along_path(is_frame * 1.0)
    for at in range(root, blocks.ends[root]):
        kept[at] = kept[at] or bool(structures[at] > structures[root] and frames[at] == frames[root])


def _main_landmarks(blocks: Blocks, among: Flags) -> Iterator[int]:
    return (at for at in np.flatnonzero(among).tolist() if "main" in _roles(blocks.elements[at]))


def _roles(element: Element) -> tuple[str, str | None]:
    return element.tag, element.attr("role")


def _keep_headings(blocks: Blocks, kept: list[bool], is_frame: Flags) -> None:
    """Keep the headline, and each heading directly above text that is kept."""
    in_frame = blocks.along_path(is_frame * (blocks.within(blocks.sizes * kept) == 0))
    for at in reversed(np.flatnonzero(blocks.tagged(*HEADINGS) * (in_frame == 0)).tolist()):
        end = blocks.ends[at]
        following = blocks.with_text[np.searchsorted(blocks.with_text, end) :]
        if at == blocks.headline or (len(following) and kept[following[0]]):
            kept[at:end] = [True] * (end - at)
