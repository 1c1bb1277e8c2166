"""Pretrained networks from the Hugging Face hub or from a folder."""

from typing import Any

import torch

from groundmt.devices import best_device
from groundmt.errors import InputError


def load_pretrained(loader: str, name: str) -> Any:
    """`loader` names one of the Auto classes of transformers. A network is ready for inference."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        loaded = getattr(transformers, loader).from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the model '{name}': {error}\nWithout access to the hub, copy "
            f"https://huggingface.co/{name} into a folder, and name that folder in the config."
        ) from error
    return loaded.to(best_device()).eval() if isinstance(loaded, torch.nn.Module) else loaded
