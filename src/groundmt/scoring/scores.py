"""BLEU, chrF and TER from sacreBLEU, from 0 to 100, each with its signature."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from groundmt.corpus.text.languages import language_of
from groundmt.runtime import InputError

MAX_TER_WORDS = 250
"""TER's search for shifts takes seconds on a line of this length."""
_TOKENIZERS = ("none", "13a", "intl", "zh", "char", "ja-mecab", "ko-mecab")

References = Sequence[Sequence[str]]
"""Each sentence's references. An empty string stands for a missing one."""


class NotComputedError(Exception):
    """A metric would take too long on one of the sentences. The other metrics still count."""


class SignedScore(NamedTuple):
    """A corpus score, with the signature that says how it was taken."""

    value: float
    signature: str
    sentences: Sequence[float] = ()
    """Each sentence's own score, for a metric that gives them."""


def corpus_score(
    metric: str,
    hypotheses: Sequence[str],
    references: References,
    tokenize: str | None = "none",
    language: str = "",
) -> SignedScore:
    """Compute "bleu", "chrf" or "ter". `tokenize` is BLEU's tokeniser; None picks by language."""
    tokenize = tokenize or language_of(language).bleu_tokenizer
    if metric == "ter":
        return _ter(hypotheses, references, tokenize, language)
    return _scored(_bleu(tokenize) if metric == "bleu" else CHRF(), hypotheses, references)


def bleu_for_stopping(hypotheses: Sequence[str], references: References) -> float:
    """BLEU on tokens, without the n-gram orders that no sentence reaches, which would make it 0."""
    longest = max(len(reference.split()) for own in references for reference in own)
    order = min(4, max(1, longest))
    bleu = BLEU(tokenize="none", force=True, max_ngram_order=order, effective_order=True)
    return _scored(bleu, hypotheses, references).value


def sentence_statistics(
    hypotheses: Sequence[str], references: References, tokenize: str = "none"
) -> list[list[int]]:
    """Each sentence's n-gram matches, n-gram totals and reference length, which BLEU sums."""
    scorer = BLEU(tokenize=tokenize, force=True, effective_order=True)
    results = map(scorer.sentence_score, hypotheses, map(present, references))
    return [[*result.counts, *result.totals, result.ref_len] for result in results]


def bleu_of(totals: list[int]) -> float:
    """sacreBLEU's score from the sum of `sentence_statistics`, fast enough for resampling."""
    matches, counts, reference_length = totals[:4], totals[4:8], totals[8]
    if not (any(matches) and all(counts)):
        return 0.0
    product, smoothed = 1.0, 1.0
    for matched, count in zip(matches, counts, strict=True):
        if not matched:  # Each order with no match counts half as much as the last.
            smoothed /= 2
        product *= (matched or smoothed) / count
    return float(100 * math.exp(min(0, 1 - reference_length / counts[0])) * product**0.25)


def tokenizer_of(tokenize: str | None, language: str) -> tuple[Callable[[str], str], str]:
    """BLEU's tokeniser and its name, so that Meteor can see the same words."""
    bleu = _bleu(tokenize or language_of(language).bleu_tokenizer)
    return bleu.tokenizer, bleu.tokenizer_signature


def present(references: Sequence[str]) -> list[str]:
    """A sentence's references without the empty ones, which would cancel the brevity penalty."""
    return [reference for reference in references if reference] or [""]


def _scored(scorer: Metric, hypotheses: Sequence[str], references: References) -> SignedScore:
    streams: list[Any] = list(zip_longest(*map(present, references)))  # None marks a missing one.
    value = scorer.corpus_score(hypotheses, streams).score
    return SignedScore(value, scorer.get_signature().format())


def _ter(
    hypotheses: Sequence[str], references: References, tokenize: str, code: str
) -> SignedScore:
    """TER on words. Text without spaces is segmented, or a whole sentence would be one word."""
    unspaced, language, note = tokenize in ("zh", "char", "ja-mecab"), language_of(code), ""
    if unspaced and language.segmenter == "icu":  # sacreBLEU knows only Chinese and Japanese.
        hypotheses, note = [" ".join(language.segments(line)) for line in hypotheses], "words:icu|"
        references = [[" ".join(language.segments(line)) for line in own] for own in references]
    scorer = TER(normalized=unspaced, asian_support=unspaced)
    for number, (hypothesis, own) in enumerate(zip(hypotheses, references, strict=True), 1):
        if max(len(scorer.tokenizer(line).split()) for line in (hypothesis, *own)) > MAX_TER_WORDS:
            raise NotComputedError(f"sentence {number} has over {MAX_TER_WORDS} words")
    value, signature, _ = _scored(scorer, hypotheses, references)
    return SignedScore(value, note + signature)


def _bleu(tokenize: str) -> BLEU:
    choice = f"Pass --tokenize with one of: {', '.join(_TOKENIZERS)}."
    if tokenize not in _TOKENIZERS:
        raise InputError(f"There is no tokeniser '{tokenize}'. {choice}")
    try:
        return BLEU(tokenize=tokenize, force=True)
    except RuntimeError as error:
        raise InputError(f"Install MeCab with `pip install sacrebleu[{tokenize[:2]}]`.") from error
