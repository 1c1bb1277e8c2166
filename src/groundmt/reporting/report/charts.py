"""The report's plots, each as an SVG picture in a data address."""

import io
from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from groundmt.btg.settings import GrammarSettings
from groundmt.storage.schemas.results import CURVE, Score

_COLORS = "#0b6e99", "#d9730d", "#2e8b57", "#b5367a", "#6940a5", "#8a6d1d", "#5b6470", "#19a7a7"
_STYLES: list[dict[str, Any]] = [
    {"color": color, "linestyle": line} for line, color in product(("-", "--", ":"), _COLORS)
]
_LOOK: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.edgecolor": "#9aa1ab",
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "grid.color": "#eceef1",
    "legend.frameon": False,
    "text.parse_math": False,
    "svg.hashsalt": "groundmt",  # The same data gives the same file.
}


@matplotlib.rc_context(_LOOK)
def learning_curves(curves: Mapping[str, list[Path]]) -> str:
    """Plot loss and val BLEU by epoch. Each seed has a line of its own, in its system's colour."""
    figure, panels = _two_panels("Training loss", "BLEU on val (greedy)")
    for number, (name, files) in enumerate(curves.items()):
        style = _STYLES[number % len(_STYLES)]
        for (axes, column), file in product(zip(panels, ("loss", "val_bleu"), strict=True), files):
            table = CURVE.table(file).to_pydict()
            label = name if file == files[0] else None
            axes.plot(table["epoch"], table[column], marker=".", label=label, **style)
    for axes in panels:
        axes.set_xlabel("Epoch")
        axes.locator_params("x", integer=True)
    return _data_address(figure, panels[0])


@matplotlib.rc_context(_LOOK)
def window_chart(scores: list[Score], grammars: Mapping[str, GrammarSettings]) -> str:
    """Plot BLEU and time against the swapping window.

    `scores` are those of one set. Systems that differ only in their window share a line.
    """
    figure, panels = _two_panels("BLEU", "CPU milliseconds a sentence")
    windows = sorted({grammar.window for grammar in grammars.values()}, key=lambda w: (not w, w))
    for axes, metric, unit in zip(panels, ("bleu", "seconds"), (1, 1000), strict=True):
        lines: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for score in scores:
            if score.metric == metric and (grammar := grammars.get(score.system)):
                lines[_describe(grammar)][windows.index(grammar.window)].append(unit * score.value)
        for (label, points), style in zip(lines.items(), _STYLES, strict=False):
            places = sorted(points)
            axes.plot(places, [fmean(points[x]) for x in places], marker="o", label=label, **style)
            for place in (place for place in places if len(points[place]) > 1):
                axes.plot([place] * len(points[place]), points[place], "_", color=style["color"])
        axes.set_xticks(range(len(windows)), [str(window or "none") for window in windows])
        axes.set_xlabel("Swapping window")
    panels[1].set_ylim(bottom=0)
    return _data_address(figure, panels[0])


def _describe(grammar: GrammarSettings) -> str:
    differences = {
        "punctuation rule": grammar.punctuation_rule,
        "boundaries": grammar.boundary_tags,
        "flat": grammar.reordering == "flat",
        "linear chart": grammar.chart == "linear",
    }
    return ", ".join(name for name, has in differences.items() if has) or "window alone"


def _two_panels(*titles: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(12, 3.7), layout="constrained")
    return figure, [figure.add_subplot(1, 2, n, title=title) for n, title in enumerate(titles, 1)]


def _data_address(figure: Figure, labelled: Axes) -> str:
    figure.legend(*labelled.get_legend_handles_labels(), loc="outside right upper")
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
