"""BLEU, chrF and TER from sacreBLEU, from 0 to 100, each with its signature."""

from collections.abc import Sequence
from typing import NamedTuple

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

METRICS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}


class Result(NamedTuple):
    value: float
    signature: str


def corpus_score(
    metric: str,
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
    tokenize: str | None = "none",
    language: str = "",
) -> Result:
    """`references` holds, for each sentence, all of its references.

    `tokenize` names BLEU's tokeniser; None takes sacreBLEU's default for the language.
    """
    scorer: Metric
    if metric == "bleu":
        scorer = BLEU(tokenize=tokenize, trg_lang=language, force=True)
    else:
        scorer = CHRF() if metric == "chrf" else TER()
    value = scorer.corpus_score(hypotheses, list(zip(*references, strict=True))).score
    return Result(value, scorer.get_signature().format())
