"""`groundmt score`: four metrics of one file of translations."""

import json
from collections.abc import Iterator
from pathlib import Path

from groundmt.corpus.sentence_files import read_sentences
from groundmt.corpus.text.languages import looks_unsegmented
from groundmt.runtime import InputError, log
from groundmt.scoring.meteor import meteor
from groundmt.scoring.scores import NotComputedError, corpus_score, tokenizer_of
from groundmt.scoring.settings import MeteorSettings
from groundmt.storage.files import normalized, require_equal_lengths

_NAMES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "meteor": "Meteor"}

Results = dict[str, tuple[float | None, str]]
"""Each metric's score and signature, or None and why it was not computed."""


def score_files(
    hyp: Path, refs: list[Path], lang: str, tokenize: str | None, settings: MeteorSettings
) -> Results:
    """Score a file against its reference files."""
    texts = {path: [normalized(line) for line in read_sentences(path)] for path in (hyp, *refs)}
    require_equal_lengths(texts)
    if not texts[hyp]:
        raise InputError(f"{hyp} is empty, so there is nothing to score.")
    split, tokenizer_name = tokenizer_of(tokenize, lang)
    if looks_unsegmented(map(split, texts[refs[0]])):
        log.warning(
            "Warning: %s has no spaces between its words, and the tokeniser '%s' does not cut it, "
            "so the scores are too low. Check --lang, or pass --tokenize char.",
            *(refs[0], tokenizer_name),
        )
    given = texts[hyp], list(zip(*(texts[path] for path in refs), strict=True))
    results: Results = {}
    for key in _NAMES:
        try:
            if key == "meteor":
                value, signature, _ = meteor(*given, lang, settings, tokenize)
                results[key] = value, f"tok:{tokenizer_name}|{signature}"
            else:
                results[key] = corpus_score(key, *given, tokenize, lang)[:2]
        except NotComputedError as error:
            results[key] = None, f"not computed: {error}"
    return results


def as_json(results: Results) -> str:
    """The scores and their signatures as one JSON object."""
    values = {key: value for key, (value, _) in results.items()}
    return json.dumps({**values, "signatures": {key: text for key, (_, text) in results.items()}})


def as_lines(results: Results) -> Iterator[str]:
    """A line for each metric."""
    for key, (value, signature) in results.items():
        figure = "" if value is None else f"{value:6.2f}  "
        yield f"{_NAMES[key]:7}{figure}{signature}"
