"""The settings of the phrase-based system, from extraction to tuning."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from groundmt.settings.base import Count, Settings

MAX_ORDER = 6
_USUAL_ROUNDS = 5


class ExtractionSettings(Settings):
    """Extraction of phrase pairs and reordering examples."""

    max_words: Annotated[int, Field(ge=1, le=20)] = 7
    """The longest side of a phrase pair."""
    shards: Count = 2
    """Jobs among which the training pairs are divided. The result is the same for any number."""


class PhraseSettings(Settings):
    """The phrase table."""

    options: Count = 20
    """Translations kept for each source phrase."""
    smoothing: Literal["none", "kneser_ney"] = "kneser_ney"
    """How counts become the two phrase probabilities."""
    prune_above: NonNegativeInt = 5_000_000
    """With more distinct pairs than this, a pair seen once needs a source of 1 or 2 words."""
    quantize: bool = False
    """Store each score in one byte, to the nearest quarter of a nat, for a smaller model folder."""


class ReorderingSettings(Settings):
    """Training of the MaxEnt reordering model."""

    min_count: Count = 2
    """A feature seen less often is left out."""
    prior_variance: PositiveFloat = 0.1
    """Variance of the Gaussian prior on the weights."""
    prune_above: NonNegativeInt = 2_000_000
    """With more features than this, those with a weight between -0.05 and 0.05 are left out."""


class LanguageModelSettings(Settings):
    """The n-gram models of the target language: one of words, and one of their classes."""

    order: Annotated[int, Field(ge=2, le=MAX_ORDER)] = 4
    """The longest n-gram of words."""
    classes: Annotated[int, Field(ge=1, le=1000)] = 100
    """How many classes the words are sorted into."""
    class_order: Annotated[int, Field(ge=2, le=MAX_ORDER)] = 6
    """The longest n-gram of classes."""
    prune_above: NonNegativeInt = 5_000_000
    """In a text of more words than this, n-grams of three or more that occur once are left out."""

    def prunes(self, words: int) -> bool:
        """Whether the models of a text with so many words are pruned."""
        return words > self.prune_above


class GrammarSettings(Settings):
    """Which derivations the BTG decoder may build, and how it scores their order."""

    window: NonNegativeInt = 15
    """Two blocks may swap only if they hold fewer words than this; 0 lifts the limit."""
    punctuation_rule: bool = True
    """Blocks that hold punctuation never swap."""
    boundary_tags: bool = True
    """Treat the sentence's two edges as words."""
    reordering: Literal["maxent", "flat"] = "maxent"
    """The reordering model."""
    chart: Literal["linear", "full"] = "linear"
    """`linear` merges a span in which no swap is allowed only at the start of the sentence."""


class PruningSettings(Settings):
    """How hard the BTG decoder searches."""

    beam: Count = 20
    """Hypotheses kept for each span."""
    pop_limit: Count = 40
    """Merges tried for each span."""
    threshold: PositiveFloat = 5.0
    """How far below a span's best score a hypothesis may be, in nats."""


class TuningSettings(Settings):
    """The fitting of the BTG weights to BLEU on val."""

    features: Literal["all", "slides"] = "all"
    """`slides` leaves out the class model and the three features of inversions."""
    optimizer: Literal["expected_bleu", "mert"] = "expected_bleu"
    """A gradient on smoothed BLEU, or Och's line search."""
    iterations: NonNegativeInt = 10
    """The most rounds of decoding and optimising."""
    nbest: Count = 100
    """Translations of each sentence from each round."""
    restarts: NonNegativeInt = 4
    """MERT's random starting points in each round, beside the current weights."""
    pruning: PruningSettings = PruningSettings()
    """The search while tuning, set apart so that a new beam size does not tune again."""

    def likely_rounds(self, done: int = 0) -> int:
        """How often val will be decoded in all, given the rounds that are done."""
        return min(self.iterations + 1, max(_USUAL_ROUNDS, done + 2))

    def idle(self) -> dict[str, str]:
        """With no round, nothing is searched for. Only MERT restarts."""
        if not self.iterations:
            return dict.fromkeys(["nbest", "restarts"], "`iterations` is 0")
        return {} if self.optimizer == "mert" else {"restarts": "`optimizer` is not `mert`"}


class RescoringSettings(Settings):
    """The lists that a joined system rescores. They are part of the model, as its weights are."""

    nbest: Annotated[int, Field(ge=1, le=1000)] = 300
    """Distinct phrase-based translations of each sentence."""
    pruning: PruningSettings = PruningSettings()
    """The search that finds them."""
