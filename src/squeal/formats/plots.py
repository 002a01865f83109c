"""Draw curves and heat maps as an image."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from squeal.errors import ProgrammingError, missing_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMATS = ("png", "svg", "pdf")
_COLUMNS = 4
# They tell curves apart without colour, and where one lies on another.
_DASHES = ((), (5, 2), (5, 1, 1, 1), (8, 1), (1, 2), (3, 1, 1, 1, 1, 1), (2, 1))


class Panel(NamedTuple):
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Sequence[float | None], Sequence[float | None]]]
    title: str = ""
    logarithmic: str = ""  # which axes: "x", "y" or "xy"
    scattered: Collection[str] = ()  # the curves that are drawn as dots
    reference: str = ""  # the curve that the others are compared with


class Map(NamedTuple):
    """A heat map, with a colour for each cell of a square grid."""

    x_label: str
    y_label: str
    edges: Sequence[float]  # drawn evenly, whatever their values
    cells: Mapping[tuple[float, float], float]  # by the lower edges, x first; from 0 to 1
    title: str = ""
    is_logarithmic: bool = False


class Chart(NamedTuple):
    title: str
    panels: Sequence[Panel | Map]


def format_of(path: Path) -> str:
    """Return the image format, and check now that a plot can be made there, rather than after a long study."""
    if (image_format := path.suffix[1:].lower()) not in _FORMATS:
        raise ProgrammingError(f"{path}: the extension names the format, and must be one of .{', .'.join(_FORMATS)}")
    if not path.parent.is_dir():
        raise ProgrammingError(f"cannot write {path}: there is no folder {path.parent}")
    if find_spec("matplotlib") is None:
        raise missing_extra("a plot", "plots")
    return image_format


def draw_curves(file: IO[bytes], image_format: str, chart: Chart) -> None:
    """Draw the chart. Panels that have the same curves share one legend."""
    from matplotlib.figure import Figure

    rows = -(-len(chart.panels) // _COLUMNS)
    columns = -(-len(chart.panels) // rows)
    figure = Figure(figsize=(4.2 * columns, 4.2 * rows), layout="constrained")
    figure.suptitle(chart.title, parse_math=False)
    shares_legend = len({tuple(panel.curves) if isinstance(panel, Panel) else () for panel in chart.panels}) == 1
    for number, panel in enumerate(chart.panels, 1):
        axes = figure.add_subplot(rows, columns, number, xlabel=panel.x_label, ylabel=panel.y_label)
        axes.set_title(panel.title, fontsize="medium", parse_math=False)
        if isinstance(panel, Map):
            _draw_map(axes, panel)
            continue
        _draw_panel(axes, panel)
        if not shares_legend and len(panel.curves) > 1:
            axes.legend(fontsize="small")
    lines, names = figure.axes[0].get_legend_handles_labels()
    if shares_legend and names:
        across = min(len(names), 8, max(1, 40 * columns // (max(map(len, names)) + 4)))
        figure.legend(lines, names, loc="outside lower center", ncols=across, frameon=False)
    figure.savefig(file, format=image_format, dpi=120)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    import numpy as np

    drawn = 0
    for (name, curve), dashes in zip(panel.curves.items(), cycle(_DASHES)):
        points = np.array(curve, float)
        for axis, values in zip("xy", points, strict=True):
            values[(values <= 0) & (axis in panel.logarithmic)] = np.nan  # a gap in the line
        shown = np.pad(~np.isnan(points).any(axis=0), 1)
        alone = shown[1:-1] & ~shown[:-2] & ~shown[2:]
        style: dict[str, Any] = {"marker": ".", "markevery": alone.tolist()} if alone.any() else {}
        if name in panel.scattered:
            style = {"linestyle": "", "marker": ".", "markersize": 3, "alpha": 0.4}
        else:
            style |= {"color": "black", "linewidth": 3} if name == panel.reference else {"dashes": dashes}
        axes.plot(*points, label=name, **style)
        drawn += shown.sum()
    if not drawn:
        axes.text(0.5, 0.5, "no data", ha="center", transform=axes.transAxes)
        return
    if "x" in panel.logarithmic:
        axes.set_xscale("log")
    elif not panel.scattered:
        axes.set_xlim(left=min(0, axes.dataLim.xmin))
    if "y" in panel.logarithmic:
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=min(0, axes.dataLim.ymin))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_map(axes: Axes, panel: Map) -> None:
    import numpy as np

    cells = np.full((len(panel.edges) - 1,) * 2, np.nan)
    for (x, y), value in panel.cells.items():
        cells[panel.edges.index(y), panel.edges.index(x)] = value
    is_logarithmic = panel.is_logarithmic and (cells > 0).any()
    mesh = axes.pcolormesh(cells, norm="log") if is_logarithmic else axes.pcolormesh(cells, vmin=0, vmax=1)
    axes.figure.colorbar(mesh, ax=axes)
    labels = [f"{edge:g}" for edge in panel.edges]
    axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize="small")
    axes.set_yticks(range(len(labels)), labels, fontsize="small")
