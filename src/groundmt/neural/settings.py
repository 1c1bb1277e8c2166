"""The settings of the neural system: its shape, its training and its search."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from groundmt.settings.base import Count, Settings, Share

Precision = Literal["auto", "float32", "bfloat16"]
SHAPE_KEYS = (
    *("backbone", "subwords", "embedding", "hidden", "heads"),
    *("layers", "feed_forward", "shared_embeddings"),
)
"""The keys of `network` that a model's weights have settled."""
_USUAL_PATIENCE = 10
_FUSION = r"^(object_attention|gated|selective|\w+(\.\w+)*:\w+)$"


class NetworkSettings(Settings):
    """The shape of the neural model (Eq. 1-6)."""

    backbone: Literal["gru", "transformer"] = "gru"
    """The paper's GRUs, or a Transformer. The system `transformer` has a shape to match."""
    regions: Literal["none", "image", "objects", "siglip", "siglip_image"] = "objects"
    """What the encoder sees: nothing, the whole image, the objects, or either through SigLIP."""
    fusion: Annotated[str, Field(pattern=_FUSION)] = "object_attention"
    """`object_attention` (Eq. 2), `gated`, `selective`, or your own layer as `module:Class`."""
    hard_masking: bool | Literal["remove"] = False
    """HM: `true` turns irrelevant objects to zeros, and `remove` keeps attention off them too."""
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
    attention_dropout: Share = 0.0
    """Dropout on a Transformer's attention weights. A GPU then trains without fused attention."""
    feature_dropout: Share = 0.0
    """Dropout on the picture's features."""
    standardize_features: bool = False
    """Give each feature a mean of 0 and a variance of 1 over the training pictures."""

    @property
    def own_fusion(self) -> bool:
        """Whether the network runs a fusion layer of the user's own."""
        return ":" in self.fusion and self.regions != "none"

    def idle(self) -> dict[str, str]:
        idle: dict[str, str] = {}
        if self.backbone == "gru":
            of_transformer = "layers", "feed_forward", "attention_dropout"
            idle |= dict.fromkeys(of_transformer, "the backbone is a GRU")
        if self.regions == "none":
            keys = "fusion", "residual", "feature_dropout", "standardize_features"
            idle |= dict.fromkeys(keys, "`regions` is none")
        return idle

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


class TrainingSettings(Settings):
    """Neural optimisation."""

    epochs: NonNegativeInt = 12
    """The most passes over the training data. With 0, a `pretrained` model is scored as it is."""
    keep: Literal["auto", "last", "best"] = "auto"
    """`best` goes by val's BLEU. `auto` is `last`, unless `patience` or `schedule` is changed."""
    patience: Count | None = None
    """Stop after this many epochs with no better val BLEU; else 10, if the best epoch is kept."""
    batch_tokens: Count = 900
    """Target subwords in a batch, padding included."""
    batch_sentences: Count | None = None
    """Sentences in a batch, in place of `batch_tokens`."""
    subword_dropout: Share = 0.0
    """The chance that an epoch cuts a source or target subword in two, and each half likewise."""
    optimizer: Literal["adam", "muon"] = "adam"
    """With `muon`, Muon updates the linear layers' matrices, and Adam the rest."""
    learning_rate: PositiveFloat = 1e-3
    """The peak rate."""
    warmup: Share = 0.05
    """The share of all updates over which the rate rises."""
    schedule: Literal["linear", "plateau", "inverse_sqrt"] = "linear"
    """The rate then falls evenly to zero, to a fifth at each plateau, or as 1/√updates."""
    plateau: Count = 3
    """This many epochs with no better val score are a plateau."""
    average: Count = 1
    """The model averages the weights of this many last epochs. Raise it for `inverse_sqrt`."""
    weight_decay: NonNegativeFloat = 0.05
    """Decoupled weight decay."""
    decay_only_matrices: bool = False
    """Weight decay spares norms, biases and embeddings."""
    clip: PositiveFloat = 1.0
    """The largest gradient norm."""
    precision: Precision = "auto"
    """Of activations and gradients. `auto` is bfloat16 where the hardware has it."""

    @property
    def keeps_best(self) -> bool:
        """Whether val picks the epoch. Once the rate has fallen to zero, that only adds noise."""
        ends_at_zero = self.schedule == "linear" and not self.patience
        return self.keep == "best" or (self.keep == "auto" and not ends_at_zero)

    @property
    def stops_after(self) -> int | None:
        """The epochs with no better val BLEU that end a training, if any do."""
        return self.patience or (_USUAL_PATIENCE if self.keeps_best else None)

    @property
    def uses_val(self) -> bool:
        """Whether val can change the weights that are kept."""
        return self.epochs > 1 and bool(self.stops_after or self.schedule == "plateau")

    def idle(self) -> dict[str, str]:
        idle = {} if self.schedule == "plateau" else {"plateau": f"the schedule is {self.schedule}"}
        if self.batch_sentences:
            idle["batch_tokens"] = "`batch_sentences` takes its place"
        return idle

    @model_validator(mode="after")
    def _check_warmup(self) -> Self:
        if self.schedule == "inverse_sqrt" and not self.warmup:
            raise ValueError("the schedule inverse_sqrt needs a warmup above 0")
        return self


class FineTuningSettings(Settings):
    """How a `pretrained` model is trained further, and told its languages."""

    lora_rank: Count | None = None
    """Train LoRA matrices of this rank on its linear layers, in place of its own weights."""
    train_embeddings: bool = False
    """Also train its word embeddings and its output layer."""
    prefix: str | None = None
    """Text before each source; else the model's own for the language pair, if it has any."""
    language_codes: tuple[str, str] | None = None
    """The tokeniser's codes of the source and the target; else those that match the corpus's."""


class SearchSettings(Settings):
    """Neural beam search."""

    beam: Count = 8
    """Hypotheses kept for each sentence."""
    length_penalty: NonNegativeFloat = 1.0
    """A finished hypothesis is ranked by its log probability over its length to this power."""
    max_length: Annotated[int, Field(ge=2)] | None = None
    """The most subwords of a translation, its end included; else twice the source's plus 10."""
    precision: Precision = "auto"
    """`auto` is float32 on a CPU, and bfloat16 on a GPU that has it, which rounds more."""
