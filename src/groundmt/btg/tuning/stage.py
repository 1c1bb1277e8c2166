"""The stage that tunes a phrase-based system: decode val, optimise the weights, and repeat."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from groundmt.btg.decoding.kbest import KBest
from groundmt.btg.features import FEATURES, SLIDES_FEATURES
from groundmt.btg.model import BtgCard, BtgModel, PreparedSentence
from groundmt.btg.settings import GrammarSettings, TuningSettings
from groundmt.btg.tuning.bleu import bleu_statistics
from groundmt.btg.tuning.expected_bleu import expected_bleu, maximize
from groundmt.btg.tuning.mert import CandidatePool, optimize, pool_bleu
from groundmt.corpus.encoding import UNKNOWN, Ragged, offsets_of
from groundmt.corpus.learned import Learned
from groundmt.corpus.pairs import degradation_of, read_given_pairs
from groundmt.runtime import InputError, log, tracked
from groundmt.runtime.kernels import Array
from groundmt.runtime.threads import in_order
from groundmt.storage.checkpoints import Checkpoint
from groundmt.storage.model_folder import LEXICON_FILE
from groundmt.storage.provenance import Hardware, Provenance
from groundmt.storage.schemas.text import Pair

_REACH, _RELATIVE_REACH = 0.1, 0.5
_WORTH_A_ROUND = 0.03
_SCATTER = 0.2


@dataclass(frozen=True)
class TuningRounds:
    """All that tuning has learned so far."""

    weights: Array
    """A row for each round that was decoded, and one for the next."""
    bleu: Array
    # One row for each distinct translation of a sentence.
    sentences: Array
    hashes: Array
    features: Array
    statistics: Array

    @classmethod
    def start(cls, weights: Array) -> Self:
        """The state before the first round."""
        nothing = np.zeros(0, np.int64)
        no_features, no_statistics = np.zeros((0, len(weights))), np.zeros((0, 9), np.int32)
        return cls(weights[None], np.zeros(0), nothing, nothing, no_features, no_statistics)

    @property
    def pool(self) -> CandidatePool:
        """The translations of all rounds, as the optimisers take them."""
        offsets = offsets_of(np.bincount(self.sentences))
        return CandidatePool(offsets, self.features, self.statistics)

    @property
    def converged(self) -> bool:
        """Whether the last round left the weights as they were."""
        return len(self.weights) > 1 and np.allclose(self.weights[-1], self.weights[-2])

    def merged(self, lists: list[KBest], references: list[Ragged]) -> Self:
        """Add one round's k-best lists. A string with new features counts as a new translation."""
        new = CandidatePool(
            offsets_of([len(found.scores) for found in lists]),
            np.concatenate([found.features for found in lists]),
            np.concatenate(
                [bleu_statistics(f.words, r) for f, r in zip(lists, references, strict=True)]
            ),
        )
        new_sentences = np.repeat(np.arange(len(lists)), np.diff(new.offsets))
        sentences = np.concatenate([self.sentences, new_sentences])
        hashes = np.concatenate([self.hashes, *(found.hashes for found in lists)])
        features = np.concatenate([self.features, new.features])
        keys = np.stack([(features.sum(axis=1) * 1e4).round().astype(np.int64), hashes, sentences])
        order = np.lexsort(keys)
        kept = order[np.append(True, np.diff(keys[:, order]).any(axis=0))]
        scores = np.concatenate([found.scores for found in lists])
        return replace(
            self,
            bleu=np.append(self.bleu, pool_bleu(new, scores)),
            sentences=sentences[kept],
            hashes=hashes[kept],
            features=features[kept],
            statistics=np.concatenate([self.statistics, new.statistics])[kept],
        )


def tune(
    model: BtgModel,
    pairs: list[Pair],
    settings: TuningSettings,
    seed: int,
    checkpoint: Checkpoint,
    threads: int,
) -> tuple[Array, float]:
    """Tune the weights. Returns those whose own decoding of the pairs was best, and that BLEU."""
    sentences = [model.prepare(pair.source) for pair in pairs]
    references = [_references(model, *both) for both in zip(pairs, sentences, strict=True)]
    steady = np.array([FEATURES[name].is_steady for name in model.card.weights])
    rounds = TuningRounds.start(_normalized(_first_weights(model.weights, settings, seed), steady))
    if file := checkpoint.saved():
        rounds = TuningRounds(**np.load(file))
    while (number := len(rounds.bleu)) <= settings.iterations and not rounds.converged:
        weights = rounds.weights[-1]
        decode = partial(model.decode, weights=weights, pruning=settings.pruning, k=settings.nbest)
        lists = in_order(decode, sentences, threads)
        task = f"Round {number + 1} of at most {settings.iterations + 1}"
        if number:
            task += f", val BLEU {rounds.bleu.max():.1f}"
        part = number + 1, settings.likely_rounds(done=number)
        rounds = rounds.merged(list(tracked(lists, task, len(sentences), part)), references)
        bleu, translations = rounds.bleu[-1], len(rounds.hashes)
        log.info("Round %d: val BLEU %.2f, %d translations", number + 1, bleu, translations)
        if number < settings.iterations:
            random = np.random.default_rng([seed, number])
            weights = _next_weights(rounds, steady, settings, random)
        rounds = replace(rounds, weights=np.vstack([rounds.weights, weights]))
        with checkpoint.saving() as new, new.open("wb") as stream:
            np.savez(stream, **vars(rounds))
    log.info("Keeping round %d", rounds.bleu.argmax() + 1)
    return np.asarray(rounds.weights[rounds.bleu.argmax()]), float(rounds.bleu.max())


def _first_weights(weights: Array, settings: TuningSettings, seed: int) -> Array:
    """Where tuning starts. A gradient has no chance in it, so its seed scatters the start."""
    if settings.optimizer == "mert" or not settings.iterations:
        return weights
    return weights * np.random.default_rng(seed).lognormal(0, _SCATTER, len(weights))


def _next_weights(
    rounds: TuningRounds, steady: Array, settings: TuningSettings, random: np.random.Generator
) -> Array:
    """The weights for the next round.

    If they promise too little, the last round's are returned, which ends the tuning.
    """
    pool = rounds.pool
    if settings.optimizer == "mert":
        start = rounds.weights[rounds.bleu.argmax()]
        reach = _REACH + _RELATIVE_REACH * np.abs(start)
        found = _normalized(optimize(pool, start, reach, settings.restarts, random), steady)
        before, after = (pool_bleu(pool, pool.features @ weights) for weights in (start, found))
    else:
        start = rounds.weights[-1]
        found = _normalized(maximize(pool, start), steady)
        before, after = (expected_bleu(pool, weights)[0] for weights in (start, found))
    return found if after - before > _WORTH_A_ROUND else rounds.weights[-1]


def _normalized(weights: Array, steady: Array) -> Array:
    """The weights on the fixed scale that the pruning threshold needs."""
    return np.asarray(weights / np.abs(weights[steady]).sum())


def _references(model: BtgModel, pair: Pair, prepared: PreparedSentence) -> Ragged:
    """A pair's references, in the ids of its translations. None of those holds <unk>."""
    ids = ChainMap(prepared.new_words, model.target_words.ids)
    return Ragged.of([[ids.get(word, UNKNOWN) for word in words] for words in pair.references])


def tune_system(
    training_pairs: Path,
    pairs: Path,
    tables: Path,
    model: Path,
    checkpoint: Checkpoint,
    provenance: Provenance,
    grammar: GrammarSettings,
    settings: TuningSettings,
    seed: int,
    threads: int = 1,
    degraded: Path | None = None,
    lexicon: Path | None = None,
    monolingual: Sequence[Path] = (),
    has_own_arpa: bool = False,
) -> None:
    """Tune one system on the `pairs` of val, and write its model folder.

    The last two arguments say what its language models were made from, beside the training pairs.
    """
    val_pairs = [pair for pair in read_given_pairs(pairs, degraded) if pair.source]
    if not val_pairs:
        raise InputError("Every source line of val is empty, so there is nothing to tune on.")
    features = FEATURES if settings.features == "all" else SLIDES_FEATURES
    weights = {name: feature.first_weight for name, feature in features.items()}
    card = BtgCard.read(tables).model_copy(update={"grammar": grammar, "weights": weights})
    system = BtgModel.load(tables, card)
    tuned, bleu = tune(system, val_pairs, settings, seed, checkpoint, threads)
    weights = dict(zip(features, tuned.tolist(), strict=True))
    log.info("Weights: %s", ", ".join(f"{name} {value:.3f}" for name, value in weights.items()))
    ran_with = Hardware(threads=threads)
    changes = {
        "weights": weights,
        "degradation": degradation_of(degraded),
        "provenance": provenance.completed(training_pairs, pairs, ran_with=ran_with, val_bleu=bleu),
    }
    text = Learned.of_lines(monolingual)._replace(is_complete=not has_own_arpa)
    learned = Learned.of_pairs([training_pairs], tuned=[pairs]).plus(text)
    files = {LEXICON_FILE: lexicon, **learned.as_file()}
    replace(system, card=card.model_copy(update=changes)).save(model, files)
