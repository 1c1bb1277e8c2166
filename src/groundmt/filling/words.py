"""The words that a filler knows, and the stage that describes them as SigLIP reads them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

from groundmt.corpus.text.tokens import is_mask, plain_word
from groundmt.runtime import InputError, tracked
from groundmt.runtime.pretrained import load_pretrained
from groundmt.storage.schemas.grounding import PROMPTED_WORDS, PromptedWord
from groundmt.storage.schemas.text import CAPTIONS, MaskedCaption

_MIN_COUNT = 3
"""Rarer words are read as the unknown word, and so train its embedding."""
_WORDS_AT_ONCE = 8


def context_words(captions: Sequence[MaskedCaption]) -> list[str]:
    """The masks, and the words around them that are frequent enough to learn."""
    counts = Counter(token for caption in captions for token in caption.degraded)
    return [word for word, count in counts.most_common() if count >= _MIN_COUNT or is_mask(word)]


def candidate_words(captions: Sequence[MaskedCaption], most: int) -> list[str]:
    """The words that are masked most often."""
    counts = Counter(word for caption in captions for word in caption.hidden if word)
    if not counts:
        raise InputError("No training word is masked, so there is nothing to fill.")
    return [word for word, _ in counts.most_common(most)]


@torch.inference_mode()
def prompt_words(
    captions: Path, prompted: Path, model: str, prompts: list[str], most: int, device: str = "cpu"
) -> None:
    """Store the vector that SigLIP's text encoder gives each candidate word in each prompt."""
    words = candidate_words(CAPTIONS.read(captions), most)
    tokenizer = load_pretrained("AutoTokenizer", model)
    encoder = load_pretrained("SiglipTextModel", model, device)
    # SigLIP has been trained on lower-case text that is padded to its full length.
    padding = {"padding": "max_length", "max_length": encoder.config.max_position_embeddings}
    rows: list[PromptedWord] = []
    for start in tracked(range(0, len(words), _WORDS_AT_ONCE), "Reading words"):
        batch = words[start : start + _WORDS_AT_ONCE]
        texts = [p.replace("{}", plain_word(word)).lower() for word in batch for p in prompts]
        ids = tokenizer(texts, truncation=True, return_tensors="pt", **padding).input_ids
        vectors = encoder(ids.to(device)).pooler_output.unflatten(0, (len(batch), len(prompts)))
        rows += map(PromptedWord, batch, vectors.tolist())
    PROMPTED_WORDS.write(prompted, rows, model=model, prompts=prompts)
