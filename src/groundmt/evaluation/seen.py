"""The stages that find which sentences of a scored set were trained or tuned on.

`corpus/sameness.py` says when two sentences count as the same. A share is measured in the words of
the references, since headings and other short lines repeat honestly.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from groundmt.corpus.learned import Learned
from groundmt.corpus.sameness import digests_of_tokens, token_key
from groundmt.runtime import InputError, first_few
from groundmt.storage.schemas.results import SEEN
from groundmt.storage.schemas.text import CAPTIONS, PAIRS, SENTENCES

HARMLESS_SHARE, MOST_SHARE = 0.03, 0.5
_HOW_TO_ALLOW = "To score it all the same, give the set `allow: [overlap]`."

Flags = NDArray[np.bool_]


class _ScoredSentences:
    """A set that is scored. A contrastive one's lines go in pairs, which share their source."""

    def __init__(self, pairs: Path, is_val: bool, is_contrastive: bool) -> None:
        table, self._about = PAIRS.table(pairs), PAIRS.about(pairs)
        source, target, others = (table[n].combine_chunks() for n in PAIRS.schema.names[-3:])
        self.name, self._ids = self._about["split"], table["id"].to_pylist()
        self._sources, self._is_val = digests_of_tokens(source), is_val
        self._is_contrastive = is_contrastive
        rows = np.arange(len(table))
        self._owners = np.concatenate([rows, rows, np.array(pc.list_parent_indices(others), int)])
        references = map(digests_of_tokens, (target, others.flatten()))
        self._digests = np.concatenate([self._sources, *references])
        self._words = np.array([sum(map(bool, map(token_key, t))) for t in target.to_pylist()], int)

    def seen_in(self, learned: Learned) -> Flags:
        """For each sentence, whether it or one of its references is among the learned ones."""
        known = learned.trained if self._is_val else np.append(learned.trained, learned.tuned)
        seen = np.zeros(len(self._ids), bool)
        seen[self._owners[np.isin(self._digests, known)]] = True
        return np.isin(self._sources, self._sources[seen]) if self._is_contrastive else seen

    def share(self, seen: Flags) -> float:
        return float(self._words[seen].sum() / max(1, self._words.sum()))

    def described(self, seen: Flags) -> str:
        """How many sentences are seen, for a message."""
        ids = [id for id, is_seen in zip(self._ids, seen, strict=True) if is_seen]
        return (
            f"{len(ids):,} of the {len(seen):,} sentences of {self.name}, with "
            f"{self.share(seen):.0%} of its words ({first_few(ids)})"
        )

    def write(self, file: Path, seen: Flags, **about: object) -> None:
        columns = {"id": self._ids, "words": self._words, "seen": seen}
        figures = {"count": int(seen.sum()), "share": self.share(seen), **about}
        SEEN.write_columns(file, columns, target=self._about["target"], split=self.name, **figures)


def find_seen(
    pairs: Path,
    training_pairs: Path,
    seen: Path,
    is_allowed: bool,
    is_contrastive: bool,
    val_pairs: Path | None = None,
    monolingual: Sequence[Path] = (),
) -> None:
    """Find the sentences that are in the corpus's own training set, val or monolingual text.

    Val itself comes with no `val_pairs`.
    """
    scored = _ScoredSentences(pairs, val_pairs is None, is_contrastive)
    texts = {
        "the training set": Learned.of_pairs([training_pairs]),
        "val": Learned.of_pairs(tuned=filter(None, [val_pairs])),
        "the monolingual text": Learned.of_lines(monolingual),
    }
    found = {name: scored.seen_in(learned) for name, learned in texts.items()}
    flags = np.any(list(found.values()), axis=0)
    places, share = " or ".join(name for name in found if found[name].any()), scored.share(flags)
    if share > MOST_SHARE and not is_allowed:
        raise InputError(
            f"{scored.described(flags)}, are also in {places}, but for case, spacing and "
            f"punctuation. Its scores would mean nothing. Take them out of there. {_HOW_TO_ALLOW}"
        )
    is_much = share > HARMLESS_SHARE
    verdict = {"is_allowed": is_much and is_allowed, "is_set_apart": is_much and not is_allowed}
    scored.write(seen, flags, places=places, **verdict)


def find_seen_by_system(
    pairs: Path,
    seen_by_all: Path,
    seen: Path,
    system: str,
    is_val: bool,
    is_allowed: bool,
    is_contrastive: bool,
    is_known: bool,
    sets: Sequence[Path] = (),
    monolingual_sets: Sequence[Path] = (),
    captions: Sequence[Path] = (),
    models: Sequence[Path] = (),
) -> None:
    """Find the further sentences that one system has learned from, beyond those `seen_by_all`.

    Unless all of its text `is_known`, the result says that there may be more.
    """
    scored = _ScoredSentences(pairs, is_val, is_contrastive)
    texts: Mapping[str, Learned] = {
        "`train_on`": Learned.of_pairs(sets).plus(Learned.of_tokens(SENTENCES, monolingual_sets)),
        "`filler.further_captions`": Learned.of_tokens(CAPTIONS, captions),
        **{f"the model {folder}": Learned.of_model(folder) for folder in models},
    }
    is_new = ~np.array(SEEN.table(seen_by_all)["seen"], bool)
    found = {name: scored.seen_in(learned) & is_new for name, learned in texts.items()}
    flags = np.any(list(found.values()), axis=0)
    places = " or ".join(name for name in found if found[name].any())
    is_much = scored.share(flags) > HARMLESS_SHARE
    if is_much and not is_allowed:
        raise InputError(
            f"Through {places}, the system '{system}' learns from {scored.described(flags)}. The "
            f"other rows do not, so its score would be flattered. {_HOW_TO_ALLOW}"
        )
    is_known = is_known and all(learned.is_complete for learned in texts.values())
    scored.write(seen, flags, system=system, places=places, is_allowed=is_much, is_known=is_known)
