"""A training's learning curve: as an artifact, as a plot, and for TensorBoard."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure
from tensorboardX import SummaryWriter

from groundmt.storage.files import written_atomically
from groundmt.storage.schemas.results import CURVE, Epoch, curve_titles

_TAGS = {
    "loss": "train/loss",
    "rate": "train/rate",
    "relevant_harm": "train/l_r_minus_l_o",
    "irrelevant_harm": "train/l_ir_minus_l_o",
    "val_loss": "val/loss",
    "val_bleu": "val/bleu",
}


@contextmanager
def curve_writer(
    table: Path, plot: Path, tensorboard: Path | None
) -> Iterator[Callable[[list[Epoch]], None]]:
    """Yield a function that is given all epochs so far, and brings each form up to date."""
    if tensorboard:  # A resumed training writes its earlier epochs again.
        shutil.rmtree(tensorboard, ignore_errors=True)
    board = SummaryWriter(str(tensorboard), write_to_disk=bool(tensorboard), flush_secs=5)
    on_board = 0

    def write(epochs: list[Epoch]) -> None:
        nonlocal on_board
        CURVE.write(table, epochs)
        _plot(plot, epochs)
        for epoch in epochs[on_board:]:
            for column, tag in _TAGS.items():
                if (value := getattr(epoch, column)) is not None:
                    board.add_scalar(tag, value, epoch.epoch)
        on_board = len(epochs)

    with board:
        yield write


def _plot(plot: Path, epochs: list[Epoch]) -> None:
    titles = curve_titles(epochs)
    figure = Figure(figsize=(3.7 * len(titles), 3), dpi=110)
    figure.subplots_adjust(left=0.06, right=0.98, bottom=0.16, wspace=0.25)
    panels = figure.subplots(1, len(titles))
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        axes.plot([e.epoch for e in epochs], [getattr(e, column) for e in epochs], marker=".")
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params("x", integer=True)
    with written_atomically(plot) as new:
        figure.savefig(new, format="png")
