"""Pretrained networks from the Hugging Face hub or from a folder."""

from contextlib import suppress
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
        # The name may be from a stranger's model folder, so no code of the model's own may run.
        loaded = getattr(transformers, loader).from_pretrained(
            name, trust_remote_code=False, local_files_only=_is_cached(name)
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the model '{name}': {error}\nWithout access to the hub, copy "
            f"https://huggingface.co/{name} into a folder, and name that folder in the config."
        ) from error
    return loaded.to(best_device()).eval() if isinstance(loaded, torch.nn.Module) else loaded


def _is_cached(name: str) -> bool:
    """A node with no network would wait long for the hub, only to use the cache after all."""
    from huggingface_hub import try_to_load_from_cache

    files = "config.json", "model.safetensors"
    with suppress(ValueError):  # The name of a folder.
        return all(isinstance(try_to_load_from_cache(name, file), str) for file in files)
    return False
