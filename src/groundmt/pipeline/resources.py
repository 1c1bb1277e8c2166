"""What a job asks a cluster for. A local run ignores all but `gpu_shares`, unless given totals."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from groundmt.config.schema import ClusterSettings
from groundmt.settings.shared import Device
from groundmt.storage.paths import Wildcards
from groundmt.systems.base import SystemSettings


class Cost(NamedTuple):
    """A base, and what each megabyte of input adds to it."""

    megabytes: float
    megabytes_per_mb: float
    minutes: float
    minutes_per_mb: float


_COSTS = {
    # Fitted to both corpora of benchmarks/btg_scale.py, to ask for about twice the use.
    "tokenizing": Cost(900, 0.5, 1.5, 0.025),
    "pairing": Cost(1000, 5, 1.5, 0.015),
    "aligning": Cost(900, 35, 4, 0.3),
    "extracting": Cost(900, 12, 1.5, 0.01),
    "scoring_phrases": Cost(2000, 2.5, 1.5, 0.007),
    "reordering": Cost(800, 16, 1.5, 0.013),
    "ngrams": Cost(1400, 10, 1.5, 0.015),
    "packing": Cost(900, 4, 1.5, 0.003),
    "linear_chart": Cost(1500, 1.5, 5, 0.0005),
    "full_chart": Cost(2500, 1.5, 14, 0.0005),
    # Generous guesses.
    "text": Cost(1500, 60, 20, 1),
    "counting": Cost(2500, 150, 30, 2),
    "merging": Cost(3500, 5, 30, 0.2),
    "decoding": Cost(3000, 4, 90, 0.2),
    "translating": Cost(4000, 10, 240, 2),
    "embedding": Cost(4000, 40, 60, 0.5),
    # The manifest takes about 40 bytes a picture, and a shard is 500 of them or a 32nd.
    "detection": Cost(8000, 10, 180, 300),
    "training": Cost(4000, 300, 240, 200),
}
# Object features are read from disk batch by batch, and the others add little to a job's needs.
_UNCOUNTED = "objects", "val_objects", "detected", "weights", "l_v", "watched", "start", "models"


def sort_of_search(system: SystemSettings) -> str:
    """The sort of work that a system's translating is. With no window, any chart has every span."""
    if not (grammar := system.traits.grammar):
        return "decoding"
    return "linear_chart" if grammar.chart == "linear" and grammar.window else "full_chart"


@dataclass(frozen=True)
class JobResources:
    """Makes the `resources` of a rule, from the sort of work that it does."""

    cluster: ClusterSettings
    device: Device = "auto"

    def __call__(
        self,
        work: str | Callable[[Wildcards], str],
        network: bool | Callable[[Wildcards], bool] = False,
    ) -> dict[str, object]:
        """The resources of one rule.

        `network` says whether the job runs one. Each retry doubles its memory and its time.
        """
        cluster = self.cluster
        gpu_partition = None if self.device == "cpu" else cluster.gpu_partition

        def either(with_network: object, without: object) -> Callable[[Wildcards], object]:
            runs_network = network if callable(network) else lambda _: network
            return lambda wildcards: with_network if runs_network(wildcards) else without

        resources: dict[str, object] = {
            "mem_mb": self._scaled(
                work, lambda cost, mb: cost.megabytes + cost.megabytes_per_mb * mb
            ),
            "runtime": self._scaled(work, lambda cost, mb: cost.minutes + cost.minutes_per_mb * mb),
            "gpu_shares": either(1, 0),
        }
        if cluster.account:
            resources["slurm_account"] = cluster.account
        if cluster.partition or gpu_partition:
            partitions = gpu_partition or cluster.partition, cluster.partition
            resources["slurm_partition"] = either(*partitions)
        if gpu_partition:
            resources["gpu"] = either(1, None)
        return resources

    def _scaled(
        self, work: str | Callable[[Wildcards], str], need: Callable[[Cost, float], float]
    ) -> Callable[..., int]:
        def amount(wildcards: Wildcards, input: Any, attempt: int) -> int:
            cost = _COSTS[work(wildcards) if callable(work) else work]
            first = max(1, round(self.cluster.scale * need(cost, _size(input))))
            return int(first * 2 ** (attempt - 1))

        return amount


def _size(inputs: Any) -> float:
    """The megabytes of a job's inputs, folders included. A file yet to be made counts as empty."""
    named = (paths for name, paths in inputs.items() if name not in _UNCOUNTED)
    paths = [Path(p) for each in named for p in ([each] if isinstance(each, str) else each)]
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return sum(file.stat().st_size for file in files) / 1e6
