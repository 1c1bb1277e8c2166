"""A training's learning curve, rewritten after each epoch."""

from pathlib import Path

from matplotlib.figure import Figure

from groundmt.storage.files import written_atomically
from groundmt.storage.schemas.results import CURVE, Epoch


def write_curve(table: Path, plot: Path, epochs: list[Epoch]) -> None:
    """Write the epochs so far as an artifact, and plot their loss and val BLEU."""
    CURVE.write(table, epochs)
    figure = Figure(figsize=(8, 3), dpi=110, layout="constrained")
    panels = {"loss": "Training loss", "val_bleu": "BLEU on val (greedy)"}
    for axes, (column, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot([e.epoch for e in epochs], [getattr(e, column) for e in epochs], marker=".")
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params("x", integer=True)
    with written_atomically(plot) as new:
        figure.savefig(new, format="png")
