"""BLEU, chrF and TER from sacreBLEU, from 0 to 100, each with its signature."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from groundmt.runtime import InputError

_TOKENIZERS = ("none", "13a", "intl", "zh", "char")


class SignedScore(NamedTuple):
    """A corpus score, with the signature that says how it was taken."""

    value: float
    signature: str
    sentences: Sequence[float] = ()
    """Each sentence's own score, for a metric that gives them."""


def corpus_score(
    metric: str,
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
    tokenize: str | None = "none",
    language: str = "",
) -> SignedScore:
    """Take "bleu", "chrf" or "ter". `references` holds, for each sentence, all of its own.

    `tokenize` names BLEU's tokeniser; None takes sacreBLEU's default for the language.
    """
    scorer: Metric
    if metric == "bleu":
        scorer = _bleu(tokenize, language)
    else:
        scorer = CHRF() if metric == "chrf" else _ter(tokenize, language)
    value = scorer.corpus_score(hypotheses, list(zip(*references, strict=True))).score
    return SignedScore(value, scorer.get_signature().format())


def sentence_statistics(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], tokenize: str = "none"
) -> list[list[int]]:
    """Each sentence's n-gram matches, n-gram totals and reference length, which BLEU sums."""
    scorer = BLEU(tokenize=tokenize, force=True, effective_order=True)
    results = map(scorer.sentence_score, hypotheses, references)
    return [[*result.counts, *result.totals, result.ref_len] for result in results]


def bleu_of(totals: list[int]) -> float:
    """BLEU from the sum of `sentence_statistics`."""
    return BLEU.compute_bleu(totals[:4], totals[4:8], totals[4], totals[8], "exp").score


def tokenizer_of(tokenize: str | None, language: str) -> tuple[Callable[[str], str], str]:
    """BLEU's tokeniser and its name, so that Meteor can see the same words."""
    bleu = _bleu(tokenize, language)
    return bleu.tokenizer, bleu.tokenizer_signature


def _ter(tokenize: str | None, language: str) -> TER:
    """TER for the language. Without spaces, a whole sentence would be one word."""
    unspaced = tokenize in ("zh", "char") or (tokenize is None and language == "zh")
    return TER(normalized=unspaced, asian_support=unspaced)


def _bleu(tokenize: str | None, language: str) -> BLEU:
    choice = f"Pass --tokenize with one of: {', '.join(_TOKENIZERS)}."
    if tokenize not in (None, *_TOKENIZERS):
        raise InputError(f"There is no tokeniser '{tokenize}'. {choice}")
    try:
        return BLEU(tokenize=tokenize, trg_lang=language, force=True)
    except RuntimeError as error:
        raise InputError(f"sacreBLEU needs MeCab for '{language}'. {choice}") from error
