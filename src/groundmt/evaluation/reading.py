"""Gives a corpus's sentences to a model that may have been trained on another."""

from pathlib import Path

from groundmt.corpus.text.processor import TextProcessor
from groundmt.storage.files import read_lines


def as_the_model_reads(
    model: TextProcessor, corpus: TextProcessor, tokens: dict[int, list[str]], file: Path | None
) -> list[list[str]]:
    """Some lines of a file as a model's tokens, given the corpus's `tokens` by line number.

    A stored model reads raw text by its own rules, and with its own casing.
    """
    is_alike = model.tokenizer == corpus.tokenizer
    if not file or (not is_alike and model.tokenizer != "raw"):
        return list(tokens.values())
    if is_alike and (model.rules, model.casing) == (corpus.rules, corpus.casing):
        return list(tokens.values())
    own = list(model.read(read_lines(file), file))
    return [own[line - 1] for line in tokens]


def as_the_corpus_has(model: TextProcessor, corpus: TextProcessor, tokens: list[str]) -> list[str]:
    """A model's translation as the corpus's tokens."""
    return corpus.tokens(model.write(tokens)) if model.tokenizer == "raw" else tokens
