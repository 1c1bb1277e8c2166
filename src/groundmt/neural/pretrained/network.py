"""A pretrained encoder and decoder, with our fusion layer between them."""

import inspect
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from groundmt.neural.base import COLUMNS, Decoding, FusingNetwork
from groundmt.neural.batches import SourceBatch
from groundmt.neural.pretrained.subwords import PretrainedSubwords
from groundmt.neural.settings import FineTuningSettings, NetworkSettings
from groundmt.neural.subwords import END, FIRST_WORD, MASK_IDS, NEVER_OUTPUT, PAD
from groundmt.runtime.pretrained import quietly


class PretrainedNetwork(FusingNetwork):
    """An encoder-decoder model of transformers, which takes and gives our ids."""

    def __init__(
        self,
        model: Any,
        subwords: PretrainedSubwords,
        feature_width: int,
        settings: NetworkSettings,
        fusion_code: Path | None = None,
        fades_in: bool = False,
    ) -> None:
        super().__init__()
        self.model, tokenizer = model, subwords.tokenizer
        self._pad, self._end = tokenizer.pad_token_id, tokenizer.eos_token_id
        generation = model.generation_config
        # The first mBART starts from the target's code; later models put a start token before it.
        starts_from_code = subwords.ends_with_code and model.config.model_type == "mbart"
        start = [] if starts_from_code else [generation.decoder_start_token_id]
        self._first_words = [*start, *subwords.target_marks]
        self.longest = subwords.longest and subwords.longest - len(self._first_words)
        banned = [ids[0] for ids in generation.bad_words_ids or () if len(ids) == 1]
        banned += generation.suppress_tokens or ()
        self.never_output = [*NEVER_OUTPUT, *(FIRST_WORD + id for id in (self._end, *banned))]
        with torch.no_grad():  # A mask starts as its name, such as "people".
            embed = model.get_encoder().get_input_embeddings()
            names = [embed(torch.tensor(ids)).mean(0) for ids in subwords.names_of_masks()]
        self.mask_embeddings = nn.Parameter(torch.stack(names))
        self._add_picture_layers(feature_width, settings, fusion_code, fades_in)

    def stored_weights(self) -> dict[str, Tensor]:
        """The weights that we add to the pretrained model."""
        weights = self.state_dict().items()
        return {name: value for name, value in weights if not name.startswith("model.")}

    def save_backbone(self, folder: Path) -> None:
        """Write the model's own files, so that transformers can open the folder too."""
        with quietly():
            self.model.save_pretrained(folder)
        for file in folder.glob("*.safetensors"):  # They come readable by their owner alone.
            shutil.copymode(folder / "config.json", file)

    @contextmanager
    def adapting(self, settings: FineTuningSettings) -> Iterator[None]:
        """Choose the weights that a training changes. LoRA's are merged in at its end."""
        model, tuner = self.model, None
        if rank := settings.lora_rank:
            from peft import LoraConfig, LoraModel

            config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
            tuner = LoraModel(model, config, "default")
        for table in (each for each in model.modules() if isinstance(each, nn.Embedding)):
            table.requires_grad_(False)
        for part in (model.get_encoder(), model.get_decoder()):
            part.get_input_embeddings().requires_grad_(settings.train_embeddings)
        model.get_output_embeddings().requires_grad_(settings.train_embeddings)
        yield
        if tuner:
            tuner.merge_and_unload()

    def read(self, ids: Tensor) -> Tensor:
        """The encoder's states. The pretrained embeddings lack the masks, so we add them."""
        encoder, masks = self.model.get_encoder(), ids - min(MASK_IDS.values())
        is_mask = (masks >= 0) & (ids < FIRST_WORD)
        own = self.mask_embeddings[masks * is_mask]
        # Positions count only tokens that are not padding, so a mask needs some other id.
        theirs = self.their_ids(ids).masked_fill(is_mask, self._end)
        with encoder.get_input_embeddings().register_forward_hook(
            lambda _, __, words: own.where(is_mask[..., None], words)
        ):
            return torch.as_tensor(encoder(input_ids=theirs, attention_mask=ids != PAD)[0])

    def their_ids(self, ids: Tensor) -> Tensor:
        """Convert our ids to the pretrained model's."""
        return (ids - FIRST_WORD).where(ids >= FIRST_WORD, self._pad).where(ids != END, self._end)

    def first_words(self, rows: int) -> Tensor:
        """[rows, words]: what the decoder reads before every translation."""
        return torch.tensor(self._first_words, device=self.device).expand(rows, -1)

    def logits(self, words: Tensor, states: Tensor, present: Tensor, **options: object) -> Tensor:
        """The decoder's logits, [rows, words, the model's vocabulary], from the model's own ids."""
        source = {"encoder_outputs": (states,), "attention_mask": present}
        return torch.as_tensor(self.model(decoder_input_ids=words, **source, **options).logits)

    def forward(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> Tensor:
        passes = self._logits_of_passes(source, target, masked)
        return torch.stack([self._losses(logits, target, label_smoothing) for logits in passes])

    def r_drop_losses(
        self,
        source: SourceBatch,
        target: Tensor,
        masked: Tensor | None,
        label_smoothing: float,
        alpha: float,
    ) -> Tensor:
        runs, losses = [[*self._logits_of_passes(source, target, masked)] for _ in range(2)], []
        for one, other in zip(*runs, strict=True):
            both = [self._losses(logits, target, label_smoothing) for logits in (one, other)]
            divergence = ((one.softmax(-1) - other.softmax(-1)) * (one - other)).sum(-1)
            losses.append(sum(both) / 2 + alpha / 4 * divergence * (target != PAD))
        return torch.stack(losses)

    def _logits_of_passes(
        self, source: SourceBatch, target: Tensor, masked: Tensor | None
    ) -> Iterator[Tensor]:
        """Each pass's logits, as [sentences, target, the model's vocabulary] in float32."""
        rows, length = target.shape
        words = torch.cat([self.first_words(rows), self.their_ids(target[:, :-1])], 1)
        passes = self.encode(source, masked).states.split(rows)
        for states in passes:
            # As with `SharedDropout`, all passes must drop the same values.
            cards = [self.device] if self.device.type == "cuda" else []
            with torch.random.fork_rng(cards, enabled=states is not passes[-1]):
                logits = self.logits(words, states, source.ids != PAD, use_cache=False)
            yield logits[:, -length:].float()

    def _losses(self, logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
        scored = logits.flatten(0, 1), self.their_ids(target).flatten()
        losses = functional.cross_entropy(*scored, reduction="none", label_smoothing=smoothing)
        return losses.view_as(target) * (target != PAD)

    def start(self, source: SourceBatch) -> Decoding:
        return _PretrainedDecoding(self, source)


class _PretrainedDecoding(Decoding):
    def __init__(self, network: PretrainedNetwork, source: SourceBatch) -> None:
        from transformers import DynamicCache, EncoderDecoderCache

        self._network, self._cache = network, EncoderDecoderCache(DynamicCache(), DynamicCache())
        self._states, self._present, _ = network.encode(source)
        # Later versions of transformers have renamed this argument.
        is_renamed = "cache" in inspect.signature(network.model.forward).parameters
        self._options = {"cache" if is_renamed else "past_key_values": self._cache}

    def predict(self, words: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        network, has_begun = self._network, self._cache.get_seq_length()
        theirs = network.their_ids(words[:, None]) if has_begun else network.first_words(len(words))
        logits = network.logits(
            theirs, self._states, self._present, use_cache=True, **self._options
        )
        log_probs = logits[:, -1].log_softmax(-1, dtype=dtype)
        missing = -(FIRST_WORD + log_probs.shape[1]) % COLUMNS
        ours = functional.pad(log_probs, (FIRST_WORD, missing), value=-math.inf)
        ours[:, END] = log_probs[:, network.their_ids(words.new_tensor(END))]
        return ours

    def keep(self, hypotheses: Tensor, sentences: Tensor | None = None) -> None:
        # A sentence's hypotheses hold equal copies of its source, which seldom need reordering.
        if sentences is None and len(hypotheses) == len(self._states):
            self._cache.self_attention_cache.reorder_cache(hypotheses)
            return
        self._cache.reorder_cache(hypotheses)
        self._states, self._present = self._states[hypotheses], self._present[hypotheses]
