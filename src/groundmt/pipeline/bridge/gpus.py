"""What a run must settle about GPUs before any job starts. Snakemake's process loads no PyTorch."""

import os
import shutil
import subprocess
from typing import Any

_CUDA_VERSION = "12.9"
"""Builds for it still run on a V100, and on any driver for CUDA 12 or later."""


def conda_environment(name: str, device: str) -> str:
    """The file of an environment that runs networks, relative to a file of rules.

    Conda takes a CPU build where it finds no driver, as on a login node. The CUDA builds have
    files of their own, so that an environment that was solved for a CPU is never reused.
    """
    if device != "cuda":
        return f"../envs/{name}.yaml"
    os.environ.setdefault("CONDA_OVERRIDE_CUDA", _CUDA_VERSION)
    return f"../envs/{name}-cuda.yaml"


def limit_gpu_jobs(workflow: Any, device: str) -> None:
    """Run one network at a time on each card of this machine, unless `gpu_shares` is given.

    A total in the default profile would hold back machines with no GPU, too.
    """
    if device == "cpu" or workflow.non_local_exec or "gpu_shares" in workflow.global_resources:
        return
    cards = _count_cards()
    if cards or device == "cuda":
        workflow.register_resource("gpu_shares", max(cards, 1))


def _count_cards() -> int:
    if not shutil.which("nvidia-smi"):
        return 0
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout
    count = sum(line.startswith(b"GPU ") for line in listing.splitlines())
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return count
    return min(count, sum(card not in ("", "-1") for card in visible.split(",")))
