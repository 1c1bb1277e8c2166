"""Trains both alignment directions together, deterministically: IBM model 1, then the HMM.

A word pair's count is the product of its posteriors in the two directions (Liang et al. 2006). This
agreement keeps rare words from collecting links without a sparse prior, and lets both directions
share one table of counts.
"""

from collections.abc import Sequence

from groundmt.alignment.expectation import expect
from groundmt.alignment.settings import AlignmentSettings
from groundmt.alignment.side_model import SideModel
from groundmt.alignment.symmetrize import Link, symmetrize
from groundmt.alignment.word_pairs import WordPairs
from groundmt.corpus.encoding import Ragged, Vocabulary
from groundmt.runtime import tracked


def align(
    source: Ragged, target: Ragged, settings: AlignmentSettings, threads: int = 1
) -> tuple[Ragged, Ragged]:
    """Align sentences of word ids, and return the source and the target position of each link.

    A pair with an empty side gets no links.
    """
    pairs = WordPairs.of(source, target)
    longest = max(int(text.lengths().max(initial=0)) for text in (source, target))
    sides = [SideModel.uniform(text, longest) for text in (source, target)]
    schedule = [False] * settings.ibm1_iterations + [True] * settings.hmm_iterations
    for hmm in tracked(schedule, "Aligning"):
        expect(pairs, sides[0], sides[1], hmm, threads)
        pairs.start_next_round()
        sides = [side.maximized() for side in sides]
    expect(pairs, sides[0], sides[1], schedule[-1], threads)
    return symmetrize(*(Ragged(side.partners, side.text.offsets) for side in sides))


def align_words(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]], settings: AlignmentSettings
) -> list[list[Link]]:
    """Align sentences that are given as words, and return the links of each pair."""
    found = align(Vocabulary().encode(sources), Vocabulary().encode(targets), settings)
    rows, columns = (side.as_column().to_pylist() for side in found)
    return [list(zip(*pair, strict=True)) for pair in zip(rows, columns, strict=True)]
