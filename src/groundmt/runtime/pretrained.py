"""Pretrained networks from the Hugging Face hub or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch

from groundmt.runtime.errors import InputError
from groundmt.runtime.hub_revisions import PINNED
from groundmt.runtime.progress import log


def load_pretrained(loader: str, name: str, device: str = "cpu", **options: object) -> Any:
    """Load a model or tokeniser with the class of transformers that `loader` names.

    A network comes on `device`, ready for inference.
    """
    import transformers

    # Kept from the hub, a tokeniser whose files are missing would come with no words and no error.
    own_file = "tokenizer_config.json" if loader == "AutoTokenizer" else "model.safetensors"
    is_cached = _cached(name, "config.json") and _cached(name, own_file)
    try:
        with quietly():
            # The name may be from a stranger's model folder, so no code of the model's own may run.
            # A node with no network would wait long for the hub, only to use the cache after all.
            loaded = getattr(transformers, loader).from_pretrained(
                name,
                revision=PINNED.get(name, "main"),
                trust_remote_code=False,
                local_files_only=bool(is_cached),
                **options,
            )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not load the model '{name}': {error}\nWithout access to the hub, copy "
            f"https://huggingface.co/{name} into a folder, and name that folder in the config."
        ) from error
    return loaded.to(device).eval() if isinstance(loaded, torch.nn.Module) else loaded


def load_translator(name: str, **options: Any) -> tuple[Any, Any]:
    """An encoder-decoder model in float32, and its tokeniser."""
    if not load_pretrained("AutoConfig", name).is_encoder_decoder:
        raise InputError(
            f"'{name}' is no encoder-decoder model, such as Marian, NLLB, mBART or T5."
        )
    model = load_pretrained("AutoModelForSeq2SeqLM", name, dtype=torch.float32, **options)
    return model, load_pretrained("AutoTokenizer", name)


def revision_of(name: str) -> str:
    """The hub's commit that a model is loaded from. A folder has none."""
    config = _cached(name, "config.json")
    return config.parent.name if config else ""


def warn_of_other_revision(name: str, trained_with: str) -> None:
    """Say so if the hub's model has changed since one of ours was trained on its output."""
    if trained_with and (revision := revision_of(name)) not in ("", trained_with):
        message = "The model was trained with %s at revision %s, but this machine has %s"
        log.warning(message, name, trained_with, revision)


def _cached(name: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    if not Path(name).is_dir():
        with suppress(ValueError):  # It is not a name that the hub allows.
            found = try_to_load_from_cache(name, file, revision=PINNED.get(name))
            return Path(found) if isinstance(found, str) else None
    return None


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers for a while. The program that calls us may use it too."""
    from transformers import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
