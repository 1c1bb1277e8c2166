"""One group of settings for each stage. Every default stands here and nowhere else."""

from typing import Annotated, Literal, Self, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    StringConstraints,
    model_validator,
)

from groundmt.settings.base import Count, Settings, Share

Tokenizer = Literal["pretokenized", "raw", "moses", "spacy"]
Detector = Literal["detectron2", "owl", "detr", "boxes", "bottom_up"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "float32", "bfloat16"]
MissingPictures = Literal["error", "drop", "blank"]
Category = Literal[
    "people", "clothing", "bodyparts", "animals", "vehicles", "instruments", "scene",
    "other", "notvisual",
]  # fmt: skip
CATEGORIES: tuple[Category, ...] = get_args(Category)
Noun = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
MAX_ORDER = 6
_FUSION = r"^(object_attention|gated|selective|\w+(\.\w+)*:\w+)$"


class DemoSettings(Settings):
    """The generated demo corpus."""

    seed: NonNegativeInt = 1
    """Seed of the scenes and their captions."""
    train_scenes: Count = 300
    """Training pictures, with five captions each."""
    test_scenes: Count = 40
    """Pictures in val, and again in test."""


class SplittingSettings(Settings):
    """How val and the tests are split off, for a corpus that has none."""

    seed: NonNegativeInt = 1
    """Seed of the draw."""
    size: Count | None = None
    """The most sentences in each; else a tenth of the corpus, up to 1,000."""

    def size_for(self, sentences: int) -> int:
        return self.size or min(1000, max(1, sentences // 10))


class CleaningSettings(Settings):
    """Which training pairs are dropped. Val and test sentences are all kept."""

    max_words: Annotated[int, Field(ge=1, le=1000)] = 100
    """The longest side allowed."""
    max_ratio: Annotated[float, Field(ge=1)] = 9.0
    """How many times longer than the other one side may be."""


class DegradationSettings(Settings):
    """Which source words become tags."""

    scope: Literal["last_word", "phrase"] = "last_word"
    """How much of each Entities phrase is masked."""
    categories: tuple[Category, ...] = CATEGORIES[:-2]
    """The categories of phrase to mask."""
    colors: tuple[str, ...] = (
        "white", "green", "yellow", "black", "blue", "orange", "red", "gray", "purple",
    )  # fmt: skip
    """Words that become the colour tag."""
    spacy_model: str | None = None
    """Name or folder of a spaCy pipeline, whose parts of speech help to tag unannotated text."""


class Detectron2Settings(Settings):
    """The `detectron2` detector: any Faster R-CNN with a C4 head, Visual Genome's included."""

    config: str = "COCO-Detection/faster_rcnn_R_101_C4_3x.yaml"
    """A config file, or its name in detectron2's model zoo."""
    weights: str | None = None
    """A weights file; else the model zoo's are downloaded."""
    classes: str | None = None
    """A file with one class name a line; else the names of the config's training set."""
    attributes: str | None = None
    """A file with one attribute a line, for a detector that has an attribute head."""
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The lowest score of an object. At 0, every picture gets as many as are asked for."""
    proposals: Count | None = 100
    """The most regions that are classified in a picture. With null, as many as the config says."""


class OwlSettings(Settings):
    """The `owl` detector: OWL-ViT, asked for the nouns of the training captions."""

    model: str = "google/owlvit-base-patch32"
    """Hub name or folder of an OWL-ViT model."""
    size: Annotated[int, Field(ge=64, multiple_of=32)] = 768
    """A picture is squeezed into a square of this side, a multiple of 32."""
    nouns: Count = 400
    """How many of the most frequent nouns it is asked for."""
    words: Annotated[tuple[Noun, ...], Field(min_length=1)] | None = None
    """The English nouns to choose from; else those of Entities, or without that our own list."""


class SiglipSettings(Settings):
    """The features of `regions: siglip`."""

    model: str = "google/siglip-base-patch16-224"
    """Hub name or folder of a SigLIP model."""
    size: Annotated[int, Field(ge=32)] = 160
    """A picture is squeezed into a square of this side."""
    objects: Count = 4
    """How many of the detector's most confident objects are kept."""


class VisionSettings(Settings):
    """Object detection and picture features."""

    objects: Count = 20
    """Objects kept for each picture."""
    one_per_name: bool | None = None
    """Keep only the most confident object of each name. If not set, only `owl` does."""
    shards: Count | None = None
    """Jobs among which each set's pictures are divided; else one for every 500, up to 32."""
    detr_model: str = "facebook/detr-resnet-50"
    """Hub name or folder of the `detr` detector."""
    detr_size: Annotated[int, Field(ge=32)] = 800
    """A picture's shorter side is reduced to this for DETR."""
    resnet_model: str = "microsoft/resnet-50"
    """Hub name or folder of the network behind `boxes` and the whole-image vector."""
    resnet_size: Annotated[int, Field(ge=32)] = 224
    """A picture's shorter side is reduced to this for that network."""
    detectron2: Detectron2Settings = Detectron2Settings()
    owl: OwlSettings = OwlSettings()
    siglip: SiglipSettings = SiglipSettings()


class GroundingSettings(Settings):
    """Which objects are relevant to a sentence (Eq. 7, 8)."""

    embedding_model: str = "google-bert/bert-base-multilingual-cased"
    """Hub name or folder of the model that embeds words and labels."""
    gamma: Literal["auto"] | Annotated[float, Field(ge=-1, le=1)] = "auto"
    """The similarity above which an object is relevant; `auto` picks it on training data."""


class NetworkSettings(Settings):
    """The shape of the neural model (Eq. 1-6)."""

    backbone: Literal["gru", "transformer"] = "gru"
    """The paper's GRUs, or a Transformer. The system `transformer` has a shape to match."""
    regions: Literal["none", "image", "objects", "siglip"] = "objects"
    """What the encoder sees: nothing, the whole image, the objects, or those through SigLIP."""
    fusion: Annotated[str, Field(pattern=_FUSION)] = "object_attention"
    """`object_attention` (Eq. 2), `gated`, `selective`, or your own layer as `module:Class`."""
    hard_masking: bool = False
    """Replace irrelevant objects by zeros, in training and in translation (HM)."""
    residual: bool = True
    """The decoder attends to text plus objects. Off, it attends to objects alone, as in Eq. 5."""
    subwords: Annotated[int, Field(ge=32)] = 10_000
    """Size of the joint BPE vocabulary; a small corpus gets fewer."""
    embedding: Count = 256
    """Width of the word embeddings."""
    hidden: Count = 512
    """Width of the decoder, and of the encoder's two directions together."""
    heads: Count = 4
    """Heads of every attention layer."""
    layers: Count = 4
    """Layers of a Transformer's encoder, and of its decoder."""
    feed_forward: Count = 256
    """Inner width of a Transformer's feed-forward blocks."""
    shared_embeddings: bool = False
    """The source uses the target's embeddings, as the output layer always does."""
    embedding_dropout: Share = 0.3
    """Dropout on embeddings. All rates are rounded to 256ths."""
    state_dropout: Share = 0.3
    """Dropout on the GRU's source states and output, or on each Transformer block's output."""
    feature_dropout: Share = 0.0
    """Dropout on the picture's features."""
    standardize_features: bool = False
    """Give each feature a mean of 0 and a variance of 1 over the training pictures."""

    @property
    def own_fusion(self) -> bool:
        return ":" in self.fusion and self.regions != "none"

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.hidden % 2 or self.hidden % self.heads:
            raise ValueError("hidden must be even and a multiple of heads")
        if self.backbone == "transformer" and self.embedding != self.hidden:
            raise ValueError("a Transformer's embedding and hidden must be equal")
        if self.hard_masking and self.regions != "objects":
            raise ValueError("hard_masking needs regions: objects")
        if not self.residual and self.fusion != "object_attention":
            raise ValueError("only object_attention can do without the residual")
        return self


class ObjectiveSettings(Settings):
    """The neural training loss (Eq. 9-17)."""

    masking_loss: Literal["none", "paper", "hinge"] = "none"
    """L_m: absent, as in Eq. 11, or in the form of the authors' released code."""
    vision_weighted: bool = False
    """Add L_v (Eq. 14)."""
    alpha: NonNegativeFloat = 0.1
    """Weight of L_m; below 1/3 for the paper's form."""
    beta: NonNegativeFloat = 0.1
    """Weight of L_v."""
    hinge_margin: NonNegativeFloat = 0.1
    """Margin of both terms of the `hinge` form."""
    hinge_start: NonNegativeInt = 4000
    """Updates before the `hinge` form is added."""
    label_smoothing: Share = 0.1
    """Probability spread over the whole vocabulary in every cross-entropy."""

    @model_validator(mode="after")
    def _check_bounded(self) -> Self:
        if self.masking_loss == "paper" and self.alpha >= 1 / 3:
            raise ValueError("alpha must be from 0 to below 1/3, or Eq. 15 has no minimum")
        return self


class TrainingSettings(Settings):
    """Neural optimisation, with Adam."""

    epochs: Count = 12
    """The most passes over the training data."""
    patience: Count = 10
    """Stop after this many epochs with no better val score."""
    batch_tokens: Count = 900
    """Target subwords in a batch, padding included."""
    batch_sentences: Count | None = None
    """Sentences in a batch, in place of `batch_tokens`."""
    learning_rate: PositiveFloat = 1e-3
    """The peak rate."""
    warmup: Share = 0.05
    """The share of all updates over which the rate rises."""
    schedule: Literal["linear", "plateau"] = "linear"
    """The rate then falls evenly to zero, or to a fifth at each plateau."""
    plateau: Count = 3
    """This many epochs with no better val score are a plateau."""
    average: Count = 1
    """The model after an epoch is the mean of the weights after this many last epochs."""
    weight_decay: NonNegativeFloat = 0.05
    """Decoupled weight decay."""
    clip: PositiveFloat = 1.0
    """The largest gradient norm."""
    precision: Precision = "auto"
    """Of activations and gradients. `auto` is bfloat16 where the hardware has it."""


class SearchSettings(Settings):
    """Neural beam search."""

    beam: Count = 8
    """Hypotheses kept for each sentence."""
    length_penalty: NonNegativeFloat = 1.0
    """A finished hypothesis is ranked by its log probability over its length to this power."""
    max_length: Annotated[int, Field(ge=2)] | None = None
    """The most subwords of a translation, its end included; else twice the source's plus 10."""
    precision: Precision = "auto"
    """As in training. In float32, no translation depends on the rest of its batch."""


class MeteorSettings(Settings):
    """Meteor, and the awareness test that rests on it."""

    data: str | None = None
    """Meteor's folder of function words, or one file of them; else spaCy's stop words."""
    jar: str | None = None
    """A Meteor 1.5 jar, to run in place of our own exact and stem matching. It needs Java."""


class AlignmentSettings(Settings):
    """Word alignment."""

    ibm1_iterations: Count = 5
    """Rounds of EM for IBM model 1."""
    hmm_iterations: NonNegativeInt = 5
    """Rounds of EM for the HMM that follows."""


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


class ReorderingSettings(Settings):
    """Training of the MaxEnt reordering model."""

    min_count: Count = 2
    """A feature seen less often is left out."""
    prior_variance: PositiveFloat = 0.1
    """Variance of the Gaussian prior on the weights."""


class LanguageModelSettings(Settings):
    """The n-gram model of the target language."""

    order: Annotated[int, Field(ge=2, le=MAX_ORDER)] = 4
    """The longest n-gram."""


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
    """Minimum error rate training of the BTG weights."""

    iterations: NonNegativeInt = 10
    """The most rounds of decoding and optimising."""
    nbest: Count = 100
    """Translations of each sentence from each round."""
    restarts: NonNegativeInt = 4
    """Random starting points in each round, beside the current weights."""
    pruning: PruningSettings = PruningSettings()
    """The search while tuning, set apart so that a new beam size does not tune again."""


class RescoringSettings(Settings):
    """The lists that a joined system rescores. They are part of the model, as its weights are."""

    nbest: Annotated[int, Field(ge=1, le=1000)] = 300
    """Distinct phrase-based translations of each sentence."""
    pruning: PruningSettings = PruningSettings()
    """The search that finds them."""
