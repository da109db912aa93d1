"""The plots of the studies, as Matplotlib figures that need no display."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

_BLUE = "#2a6f97"


def new_plot(x_label: str, y_label: str, size: tuple[float, float] = (7, 4)) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def histogram(values: np.ndarray, x_label: str, y_label: str, log: bool = False, bins: int = 60) -> Figure:
    figure, axes = new_plot(x_label, y_label)
    axes.hist(values, bins=bins, color=_BLUE, log=log)
    return figure


def scatter(
    x: Sequence[float], y: Sequence[float], names: Sequence[str], x_label: str, y_label: str
) -> Figure:
    figure, axes = new_plot(x_label, y_label)
    axes.scatter(x, y, color=_BLUE)
    axes.margins(0.15)
    for name, point in zip(names, zip(x, y, strict=True), strict=True):
        axes.annotate(name, point, xytext=(5, 5), textcoords="offset points", parse_math=False)
    return figure


def confusion_matrix(counts: np.ndarray, labels: Sequence[str]) -> Figure:
    """Rows are true labels and columns predicted ones; each cell that is not zero shows its count."""
    side = min(max(4.0, 0.24 * len(labels) + 1), 14)
    figure, axes = new_plot("Predicted", "True", (side, side))
    most = max(int(counts.max()), 2)
    axes.imshow(
        np.ma.masked_equal(counts, 0), cmap="Blues", norm=LogNorm(0.3, most), interpolation="none", zorder=1
    )
    axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=8, parse_math=False)
    axes.set_yticks(range(len(labels)), labels, fontsize=8, parse_math=False)
    axes.set_axisbelow(True)
    axes.grid(color="#eef1f4")
    for row, column in zip(*np.nonzero(counts), strict=True):
        count = counts[row, column]
        colour = "white" if count > most**0.6 else "black"
        axes.text(column, row, str(count), ha="center", va="center", fontsize=6.5, color=colour)
    return figure
