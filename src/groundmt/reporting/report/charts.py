"""The report's plots. Each panel is a picture of its own, so that a narrow page can stack them."""

import io
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import cycle, product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from groundmt.btg.settings import GrammarSettings
from groundmt.storage.schemas.results import CURVE, Score, curve_titles

COLORS = "#1f5fd6", "#f08c00", "#14933f", "#d6212b", "#222222", "#00b8d4", "#d659c8"
"""Easy to tell apart. Further lines repeat these colours with dashes."""
_DASHES = (), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5)
_LOOK: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.edgecolor": "#9aa1ab",
    "axes.titlelocation": "left",
    "font.size": 11,
    "grid.color": "#dfe2e7",
    "svg.hashsalt": "groundmt",  # The same data gives the same file.
}


class Panels(NamedTuple):
    """Plots that share a legend."""

    pictures: dict[str, str]
    """Each plot by its title, as an SVG data URL."""
    styles: dict[str, dict[str, Any]]
    """Each line's `color` and `dashes`, by its label."""


@matplotlib.rc_context(_LOOK)
def learning_curves(curves: Mapping[str, list[Path]]) -> Panels:
    """Plot the losses and val BLEU by epoch. Each seed has a line, in its system's style."""
    chart = Panels({}, _styles(curves))
    runs = [(name, CURVE.read(file)) for name, files in curves.items() for file in files]
    for column, title in curve_titles(epoch for _, epochs in runs for epoch in epochs).items():
        axes = _panel(title, "Epoch")
        for name, epochs in runs:
            values = [getattr(epoch, column) for epoch in epochs]
            axes.plot([e.epoch for e in epochs], values, marker=".", **chart.styles[name])
        axes.locator_params("x", integer=True)
        chart.pictures[title] = _data_address(axes)
    return chart


@matplotlib.rc_context(_LOOK)
def window_chart(scores: list[Score], grammars: Mapping[str, GrammarSettings]) -> Panels:
    """Plot BLEU and time against the swapping window.

    `scores` are those of one set. Systems that differ only in their window share a line.
    """
    scores = [score for score in scores if score.system in grammars]
    chart = Panels({}, _styles(dict.fromkeys(_describe(grammars[s.system]) for s in scores)))
    windows = sorted({grammar.window for grammar in grammars.values()}, key=lambda w: (not w, w))
    for title, metric, unit in (
        ("BLEU", "bleu", 1),
        ("CPU milliseconds a sentence", "seconds", 1000),
    ):
        axes = _panel(title, "Swapping window")
        lines: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for score in (score for score in scores if score.metric == metric):
            grammar = grammars[score.system]
            lines[_describe(grammar)][windows.index(grammar.window)].append(unit * score.value)
        for label, points in lines.items():
            places, style = sorted(points), chart.styles[label]
            axes.plot(places, [fmean(points[x]) for x in places], marker="o", **style)
            for place in (place for place in places if len(points[place]) > 1):
                axes.plot([place] * len(points[place]), points[place], "_", color=style["color"])
        axes.set_xticks(range(len(windows)), [str(window or "none") for window in windows])
        axes.set_ylim(bottom=0 if metric == "seconds" else None)
        chart.pictures[title] = _data_address(axes)
    return chart


def _describe(grammar: GrammarSettings) -> str:
    differences = {
        "punctuation rule": grammar.punctuation_rule,
        "boundaries": grammar.boundary_tags,
        "flat": grammar.reordering == "flat",
        "linear chart": grammar.chart == "linear",
    }
    return ", ".join(name for name, has in differences.items() if has) or "window alone"


def _styles(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    styles = ({"color": color, "dashes": dashes} for dashes, color in product(_DASHES, COLORS))
    return dict(zip(labels, cycle(styles)))


def _panel(title: str, across: str) -> Axes:
    return Figure(figsize=(4.2, 3.2), layout="constrained").add_subplot(title=title, xlabel=across)


def _data_address(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure
    figure.savefig(svg := io.BytesIO(), format="svg", transparent=True, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
