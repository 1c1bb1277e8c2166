"""Where networks run, and in which precision.

A device is passed to whatever needs one, by PyTorch's name for it, such as "cpu" or "cuda:1".
"""

import re
import socket
import warnings
from pathlib import Path
from typing import Any

import torch

from groundmt.runtime.errors import InputError
from groundmt.runtime.folder_lock import acquire_gpu_slot
from groundmt.runtime.progress import OF_THIS_RUN, log

_FIRST_WITH_BFLOAT16 = (8, 0)


def choose_device(wanted: str) -> str:
    """The device for `auto` or `cuda`. Any other name stands for itself."""
    cards = _cards_for(wanted)
    if not cards:
        return "cpu" if wanted == "auto" else wanted
    current = torch.cuda.current_device()
    return f"cuda:{current if current in cards else cards[0]}"


def take_device(wanted: str) -> str:
    """The device for a job of the workflow, which has its process to itself.

    Jobs on one machine take numbered places, which go round its cards. So none shares a card
    while another is idle. A cluster shows a job only its own.
    """
    cards = _cards_for(wanted)
    if not cards:
        return "cpu"
    place = acquire_gpu_slot(Path(".snakemake/cards", socket.gethostname()))
    card = cards[place % len(cards)]
    torch.cuda.set_device(card)
    return f"cuda:{card}"


def _cards_for(wanted: str) -> list[int]:
    """The cards that may be used. With none, `cuda` fails, and `auto` warns of an idle GPU."""
    if wanted not in ("auto", "cuda"):
        return []
    cards, fault = _working_cards()
    if cards:
        return cards
    if wanted == "cuda":
        fault = fault or "Install a CUDA build of PyTorch and an NVIDIA driver."
        raise InputError(
            f"A GPU was asked for, but PyTorch {torch.__version__} finds no GPU that it can use. "
            f"{fault} Or choose the device cpu."
        )
    if fault:
        log.warning("Using the CPU, since the GPU cannot be used. %s", fault, extra=OF_THIS_RUN)
    return []


def _working_cards() -> tuple[list[int], str | None]:
    """The cards that this PyTorch runs on, and the fix for those that it does not."""
    with warnings.catch_warnings(action="ignore"):  # PyTorch's own would repeat ours.
        # Cards are counted without starting CUDA, so the count says nothing of the driver.
        count = torch.cuda.device_count()
        if not count:
            return [], None
        if not torch.cuda.is_available():
            return [], (
                f"CUDA {torch.version.cuda} does not start, most likely because the NVIDIA driver "
                "is too old. Update it, or install PyTorch for the CUDA that nvidia-smi shows."
            )
        capabilities = [torch.cuda.get_device_capability(card) for card in range(count)]
    built_for = torch.cuda.get_arch_list()
    cards = [card for card in range(count) if has_kernels(capabilities[card], built_for)]
    major, minor = capabilities[0]
    return cards, (
        f"This PyTorch has kernels for {', '.join(built_for)}, and the card needs "
        f"sm_{major}{minor}. Install a build that has them; older cards need one for an older CUDA."
    )


def has_kernels(capability: tuple[int, int], built_for: list[str]) -> bool:
    """Whether a PyTorch that is built for these architectures runs on a card.

    Machine code (sm_80) also runs on later cards of its generation, and PTX (compute_80) on all
    later cards.
    """
    nvidia = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(built_for))
    if not nvidia:  # AMD's builds also go by the name of CUDA.
        return True
    return any(
        (int(major), int(minor)) <= capability
        and (kind == "compute" or int(major) == capability[0])
        for kind, major, minor in nvidia
    )


def compute_type(precision: str, device: torch.device) -> torch.dtype:
    """The type in which a network computes.

    `auto` is bfloat16 only where there are instructions for it, since emulation is slow.
    """
    if precision != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16}[precision]
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= _FIRST_WITH_BFLOAT16
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def hardware_in_use(device: str, dtype: torch.dtype) -> dict[str, Any]:
    """The fields of `storage.provenance.Hardware`, for a network."""
    name = torch.cuda.get_device_name(device) if device.startswith("cuda") else device
    precision = str(dtype).removeprefix("torch.")
    return {"device": name, "precision": precision, "threads": torch.get_num_threads()}


def random_state(device: torch.device) -> dict[str, torch.Tensor]:
    """The state of the generators which a network on this device draws from."""
    on_card = {"cuda": torch.cuda.get_rng_state(device)} if device.type == "cuda" else {}
    return {"cpu": torch.get_rng_state(), **on_card}


def restore_random_state(state: dict[str, torch.Tensor], device: torch.device) -> None:
    """Go on from a `random_state`, which may be from another device."""
    torch.set_rng_state(state["cpu"])
    if device.type == "cuda" and "cuda" in state:
        torch.cuda.set_rng_state(state["cuda"], device)
