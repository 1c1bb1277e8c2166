"""Where networks run, and in which precision."""

import os
import socket
from pathlib import Path

import torch

from groundmt.errors import InputError
from groundmt.ownership import take_free_place


def select_device(name: str) -> None:
    """Settle what `best_device` returns in this process, before anything has used a GPU."""
    if name == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "The device is cuda, but PyTorch finds no GPU. Choose the device auto or cpu, "
            "or install a CUDA build of PyTorch and its driver."
        )


def take_a_card() -> None:
    """Jobs on one machine take numbered places, which go round its cards. So none shares a card
    while another is idle. A cluster shows a job only its own.
    """
    if (cards := torch.cuda.device_count()) > 1:
        torch.cuda.set_device(
            take_free_place(Path(".snakemake/cards", socket.gethostname())) % cards
        )


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def compute_type(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 only where there are instructions for it, since emulation is slow."""
    if precision != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16}[precision]
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32
