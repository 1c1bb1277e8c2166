"""The stage that plots the share of training inversions that each swapping window allows."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from matplotlib.figure import Figure

from groundmt.storage.files import written_atomically
from groundmt.storage.schemas.phrase_based import REORDERING_EXAMPLES
from groundmt.storage.schemas.results import WINDOW_SHARES, WindowShare

_WINDOWS = np.arange(2, 41)
_MARKED = 15


def plot_windows(examples: list[Path], parquet: Path, png: Path, pdf: Path, title: str) -> None:
    """Store and plot each window's share, with and without the punctuation rule."""
    columns = ["inverted", "width", "punctuated"]
    table = pa.concat_tables(REORDERING_EXAMPLES.table(path, columns) for path in examples)
    inversions = table.filter(table["inverted"])
    widths, punctuated = np.array(inversions["width"]), np.array(inversions["punctuated"], bool)
    plain, restricted = (
        100 * np.searchsorted(np.sort(allowed), _WINDOWS) / max(1, len(widths))
        for allowed in (widths, widths[~punctuated])
    )
    rows = list(map(WindowShare, _WINDOWS.tolist(), plain, restricted))
    WINDOW_SHARES.write(parquet, rows, inversions=len(widths))

    figure = Figure(figsize=(6, 3.6), dpi=130, layout="constrained")
    axes = figure.subplots()
    for shares, name in ((plain, "Window alone"), (restricted, "With the punctuation rule")):
        label = f"{name}: {shares[_WINDOWS == _MARKED].item():.2f}% at m = {_MARKED}"
        axes.plot(_WINDOWS, shares, label=label)
    axes.axvline(_MARKED, color="grey", linestyle=":")
    axes.set_title(f"{title}: {len(widths):,} inversions in training", parse_math=False)
    axes.set(xlabel="Window m (fewer than m source words)", ylabel="Inversions allowed (%)")
    axes.set_ylim(0, 102)
    axes.legend(loc="lower right")
    for path in (png, pdf):
        with written_atomically(path) as new:
            figure.savefig(new, format=path.suffix[1:])
