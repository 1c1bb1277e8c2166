"""Whether L_m does what it says: L_r - L_o and L_ir - L_o of a finished run's networks, on val.

Each object is masked in turn, with no dropout and no label smoothing. A sentence counts once.
The plot shows the same two figures during training, as the mean of the seeds.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from groundmt.corpus.pairs import read_given_pairs
from groundmt.neural.batches import Example, ExampleBatcher, Source
from groundmt.neural.model import NeuralModel
from groundmt.storage.schemas.grounding import RELEVANCE
from groundmt.storage.schemas.results import CURVE
from groundmt.vision.store import read_scenes

SYSTEMS = {
    "ovc_degraded": "No L_m",
    "ovc_lm_degraded": "The paper's L_m",
    "ovc_hinge_degraded": "The hinge form",
}
PANELS = {"val_loss": "val loss", "relevant_harm": "L_r - L_o", "irrelevant_harm": "L_ir - L_o"}


@torch.inference_mode()
def harm_of_each_object(model, pair, scene):
    source = Source(model.subwords.encode(pair.source, "source"), scene.features)
    examples = [Example(source, model.subwords.encode(pair.target))]
    network = model.network.eval()
    (batch,) = ExampleBatcher(examples, network.feature_width, network.device).batches([[0]])
    objects = len(scene.labels)
    none_then_each = torch.cat([torch.zeros(1, objects), torch.eye(objects)]).bool()
    l_o, *masked = network(batch.source, batch.target, none_then_each[:, None]).mean((1, 2))
    return np.array(masked) - float(l_o)


def mean_harm(model, pairs, scenes, relevant):
    """L_r - L_o and L_ir - L_o, each over the sentences that have such an object."""
    harms = [(harm_of_each_object(model, p, scenes[p.image]), relevant[p.id]) for p in pairs]
    return [
        np.mean([harm[d == side].mean() for harm, d in harms if (d == side).any()])
        for side in (True, False)
    ]


def plot(curves, file):
    figure = Figure(figsize=(10, 3), dpi=100, layout="constrained")
    panels = figure.subplots(1, len(PANELS))
    panels[2].sharey(panels[1])
    for system, label in SYSTEMS.items():
        seeds = [CURVE.read(path) for path in sorted(curves.glob(f"{system}/*.parquet"))]
        for axes, (column, title) in zip(panels, PANELS.items(), strict=True):
            values = np.array([[getattr(epoch, column) for epoch in seed] for seed in seeds], float)
            axes.plot(1 + np.arange(values.shape[1]), values.mean(0), marker=".", label=label)
            axes.set(title=title, xlabel="Epoch")
            axes.locator_params("x", integer=True)
    panels[0].legend()
    figure.savefig(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results/multi30k_held_out_photos"))
    parser.add_argument("--plot", type=Path, default=Path("masking_harm.png"))
    arguments = parser.parse_args()
    results = arguments.results

    degraded = results / "entities/val/en.degraded.parquet"
    pairs = read_given_pairs(results / "en-de/pairs/val.parquet", degraded)
    scenes = read_scenes(sorted(results.glob("objects/owl/val/shard*.parquet")))
    rows = RELEVANCE.read(results / "grounding/owl/val/d.original.parquet")
    relevant = {row.id: np.array(row.d) for row in rows}
    for system in SYSTEMS:
        models = map(NeuralModel.load, sorted(results.glob(f"en-de/models/{system}/seed*")))
        harms = np.array([mean_harm(model, pairs, scenes, relevant) for model in models])
        cells = [f"{column.mean():.4f} ± {column.std(ddof=1):.4f}" for column in harms.T]
        print(system, *cells, sep="\t")
    plot(results / "en-de/curves", arguments.plot)


if __name__ == "__main__":
    main()
