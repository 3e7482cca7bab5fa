"""A study's pictures. Lines show the mean over seeds, and bands or bars one deviation."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from dycocl.experiments.results import Results, Row

PANEL_INCHES = 4.2
MOST_PANEL_COLUMNS = 3
_PAIRED_COLOURS = matplotlib.colormaps["tab20"](range(20))
COLOURS = [*_PAIRED_COLOURS[::2], *_PAIRED_COLOURS[1::2], *matplotlib.colormaps["Dark2"](range(8))]


def draw(kind: str, results: Results) -> Figure:
    # Names come from a study's file, and are text even where they hold a dollar sign.
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(8, 4.8), layout="constrained")
        figure.suptitle(f"{results.title}\n{results.data}, {results.preset} preset", fontsize=10)
        DRAWINGS[kind].draw(figure, results)
    return figure


def _sweep(figure: Figure, results: Results) -> None:
    axes = _chart(figure, results.swept or "", results.columns[0])
    for variant in dict.fromkeys(row.variant for row in results.rows):
        rows = [row for row in results.rows if row.variant == variant]
        scores = np.transpose([row.values(results.columns[0]) for row in rows])
        _line(axes, [str(row.value) for row in rows], scores, rows[0].marked_variant)
    _legend(figure)


def _snr(figure: Figure, results: Results) -> None:
    axes = _chart(figure, "SNR label (dB)", "accuracy")
    for row in results.rows:
        points = np.array([outcome["by_snr"] for outcome in row.seeds])
        _line(axes, points[0, :, 0], points[..., 1], _name(row, results))
    _legend(figure)


def _curves(figure: Figure, results: Results) -> None:
    variants = list(dict.fromkeys(row.variant for row in results.rows))
    for variant, axes in zip(variants, _panels(figure, len(variants)), strict=False):
        for row in (row for row in results.rows if row.variant == variant):
            curves = np.array([outcome["curve"] for outcome in row.seeds])
            _line(axes, np.linspace(0, 1, curves.shape[1] + 1)[1:], curves, _name(row, results))
        axes.set(xlabel="share of training", ylabel="validation accuracy")
        axes.legend(fontsize=7)


def _confusion(figure: Figure, results: Results) -> None:
    for row, axes in zip(results.rows, _panels(figure, len(results.rows)), strict=False):
        counts = np.sum([outcome["confusion"] for outcome in row.seeds], axis=0)
        axes.imshow(counts / counts.sum(1, keepdims=True).clip(1), cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(counts)), results.classes, rotation=90, fontsize=7)
        axes.set_yticks(range(len(counts)), results.classes, fontsize=7)
        axes.set(title=_name(row, results), xlabel="answer", ylabel="truth")


def _map(figure: Figure, results: Results) -> None:
    """Of the first seed."""
    for row, axes in zip(results.rows, _panels(figure, len(results.rows)), strict=False):
        points, labels = (np.array(row.seeds[0]["map"][key]) for key in ("points", "labels"))
        for label, colour in zip(np.unique(labels), cycle(COLOURS)):
            across, up = points[labels == label].T
            axes.scatter(across, up, s=8, color=colour, label=results.classes[label])
        axes.set(title=_name(row, results), xticks=[], yticks=[])
    _legend(figure)


class Drawing(NamedTuple):
    draw: Callable[[Figure, Results], None]
    measure: str | None  # the one that it shows, if it cannot show any


DRAWINGS = {
    "sweep": Drawing(_sweep, None),
    "snr": Drawing(_snr, "scores"),
    "curves": Drawing(_curves, "scores"),
    "confusion": Drawing(_confusion, "scores"),
    "map": Drawing(_map, "map"),
}


def _name(row: Row, results: Results) -> str:
    setting = (results.swept or "").rpartition(".")[2]
    return f"{row.marked_variant}, {setting} {row.value}" if setting else row.marked_variant


def _chart(figure: Figure, across: str, up: str) -> Axes:
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.set_prop_cycle(color=COLOURS)
    return axes


def _panels(figure: Figure, count: int) -> Iterator[Axes]:
    columns = min(count, 2 if count == 4 else MOST_PANEL_COLUMNS)
    rows = math.ceil(count / columns)
    figure.set_size_inches(PANEL_INCHES * columns + 1, PANEL_INCHES * rows + 0.5)
    return (figure.add_subplot(rows, columns, number + 1) for number in range(count))


def _line(axes: Axes, across: Any, by_seed: ArrayLike, name: str) -> None:
    values = np.asarray(by_seed)
    mean, deviation = values.mean(0), values.std(0, ddof=min(1, len(values) - 1))
    [line] = axes.plot(across, mean, marker="o", markersize=3, label=name)
    axes.fill_between(
        across, mean - deviation, mean + deviation, color=line.get_color(), alpha=0.15
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(True, alpha=0.3)


def _legend(figure: Figure) -> None:
    figure.axes[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8, frameon=False)
