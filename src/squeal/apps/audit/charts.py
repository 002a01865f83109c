"""Bar charts as inline SVG. Their colours come from the report's style sheet, so they suit light and dark."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

# In pixels.
_WIDTH, _LABEL, _NUMBER, _ROW, _BAR = 440, 165, 56, 24, 14
_LONGEST_LABEL = 24  # characters


class Bar(NamedTuple):
    label: str
    parts: Mapping[str, int]  # lengths by CSS class, laid end to end


def bar_chart(title: str, bars: Sequence[Bar]) -> str:
    scale = (_WIDTH - _LABEL - _NUMBER) / max([1, *(sum(bar.parts.values()) for bar in bars)])
    rows = "".join(_row(bar, number * _ROW, scale) for number, bar in enumerate(bars))
    spoken = f"{title}. " + ", ".join(f"{bar.label}: {sum(bar.parts.values())}" for bar in bars)
    return f'<svg viewBox="0 0 {_WIDTH} {len(bars) * _ROW}" role="img" aria-label="{escape(spoken)}">{rows}</svg>'


def _row(bar: Bar, top: int, scale: float) -> str:
    label = bar.label if len(bar.label) <= _LONGEST_LABEL else bar.label[: _LONGEST_LABEL - 1] + "…"
    middle, left = top + _ROW // 2, float(_LABEL)
    shapes = [f'<text x="{_LABEL - 8}" y="{middle}" text-anchor="end">{escape(label)}</text>']
    for kind, length in bar.parts.items():
        if length:
            width = max(2.0, length * scale)  # one error among thousands of notices must still show
            shapes.append(
                f'<rect class="{kind}" x="{left:.1f}" y="{middle - _BAR // 2}" width="{width:.1f}" height="{_BAR}">'
                f"<title>{length:,}</title></rect>"
            )
            left += width
    return "".join(shapes) + f'<text x="{left + 6:.1f}" y="{middle}">{sum(bar.parts.values()):,}</text>'
