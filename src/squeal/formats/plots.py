"""Curves as an image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import IO, NamedTuple

from squeal.errors import ProgrammingError, missing_extra

_FORMATS = ("png", "svg", "pdf")
# They tell curves apart without colour, and where one lies on another.
_DASHES = ((), (5, 2), (5, 1, 1, 1), (8, 1), (1, 2), (3, 1, 1, 1, 1, 1), (2, 1))


class Panel(NamedTuple):
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]  # the same names in each panel of a chart


class Chart(NamedTuple):
    title: str
    panels: Sequence[Panel]


def format_of(path: Path) -> str:
    """Also checks that a plot can be made there, so that no long study ends in that error."""
    if (image_format := path.suffix[1:].lower()) not in _FORMATS:
        raise ProgrammingError(f"{path}: the extension names the format, and must be one of .{', .'.join(_FORMATS)}")
    if not path.parent.is_dir():
        raise ProgrammingError(f"cannot write {path}: there is no folder {path.parent}")
    if find_spec("matplotlib") is None:
        raise missing_extra("a plot", "plots")
    return image_format


def draw_curves(file: IO[bytes], image_format: str, chart: Chart) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2 * len(chart.panels), 4.2), layout="constrained")
    figure.suptitle(chart.title, parse_math=False)
    for number, panel in enumerate(chart.panels, 1):
        axes = figure.add_subplot(1, len(chart.panels), number, xlabel=panel.x_label, ylabel=panel.y_label)
        for (name, (xs, ys)), dashes in zip(panel.curves.items(), cycle(_DASHES)):
            axes.plot(xs, ys, dashes=dashes, label=name)
        axes.set_xlim(left=min(0, axes.dataLim.xmin))
        axes.set_ylim(bottom=min(0, axes.dataLim.ymin))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    lines, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(lines, names, loc="outside lower center", ncols=min(len(names), 8), frameon=False)
    figure.savefig(file, format=image_format, dpi=120)
