"""A tiny random model of each family of transformers, with a tokeniser of that family's class.

Their weights are scaled up, so that the translation depends on the source and on the past.
"""

import io
import json

import torch
import transformers as hf
from helpers import CIPHER_WORDS
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from groundmt.neural.model import NeuralCard
from groundmt.neural.settings import FineTuningSettings, NetworkSettings
from groundmt.neural.training.origin import from_pretrained
from groundmt.vision.extractor import Extractor

WORDS = [*CIPHER_WORDS, "people", "color"]
SENTENCES = ["red dog sees cat", "man", "old cat bites big man near dog today", "dog likes dog"]
LETTERS = sorted({*"".join(WORDS)})
PIECES = ["▁", *LETTERS, *(f"▁{word}" for word in WORDS[:6])]
FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>"]
SHAPE = {
    **{"d_model": 16, "max_position_embeddings": 64, "scale_embedding": True, "init_std": 0.5},
    **{
        f"{side}_{key}": 2
        for side in ("encoder", "decoder")
        for key in ("layers", "attention_heads")
    },
    **{"encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "forced_eos_token_id": None},
}


def _sentencepiece(folder, first, last=()):
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS * 3), model_writer=model, vocab_size=30, minloglevel=2,
        hard_vocab_limit=False,
    )  # fmt: skip
    (folder / "pieces.spm").write_bytes(model.getvalue())
    learned = SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [*first, *map(learned.id_to_piece, range(3, len(learned))), *last]
    (folder / "vocab.json").write_text(json.dumps({piece: id for id, piece in enumerate(pieces)}))
    return str(folder / "pieces.spm"), str(folder / "vocab.json")


def _scored(specials):
    return [(piece, 0.0) for piece in specials] + [(piece, -1.0) for piece in PIECES]


def marian(folder):
    spm, vocab = _sentencepiece(folder, ["</s>", "<unk>"], [">>deu<<", ">>fra<<", "<pad>"])
    tokenizer = hf.MarianTokenizer(spm, spm, vocab)
    pad = tokenizer.pad_token_id
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    model = hf.MarianMTModel(hf.MarianConfig(vocab_size=len(tokenizer), **SHAPE, **ids))
    model.generation_config.bad_words_ids = [[pad]]
    return tokenizer, model, ">>deu<< ", {}


def m2m100(folder):
    spm, vocab = _sentencepiece(folder, FAIRSEQ)
    tokenizer = hf.M2M100Tokenizer(vocab, spm, src_lang="en")
    size = max(tokenizer.lang_code_to_id.values()) + 1
    model = hf.M2M100ForConditionalGeneration(hf.M2M100Config(vocab_size=size, **SHAPE))
    return tokenizer, model, "", {"forced_bos_token_id": tokenizer.get_lang_id("de")}


def nllb(folder):
    vocab = {piece: id for id, piece in enumerate([*FAIRSEQ, "▁", *LETTERS])}
    tokenizer = hf.NllbTokenizer(vocab, [], src_lang="eng_Latn")
    model = hf.M2M100ForConditionalGeneration(hf.M2M100Config(vocab_size=len(tokenizer), **SHAPE))
    code = tokenizer.convert_tokens_to_ids("deu_Latn")
    return tokenizer, model, "", {"forced_bos_token_id": code}


def mbart(folder):
    tokenizer = hf.MBartTokenizer(_scored(FAIRSEQ), src_lang="en_XX")
    model = hf.MBartForConditionalGeneration(hf.MBartConfig(vocab_size=len(tokenizer), **SHAPE))
    code = tokenizer.convert_tokens_to_ids("de_DE")
    return tokenizer, model, "", {"decoder_start_token_id": code}


def mbart50(folder):
    tokenizer = hf.MBart50Tokenizer(_scored(FAIRSEQ[1:]), src_lang="en_XX")
    config = hf.MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **SHAPE)
    code = tokenizer.convert_tokens_to_ids("de_DE")
    return tokenizer, hf.MBartForConditionalGeneration(config), "", {"forced_bos_token_id": code}


def t5(folder):
    tokenizer = hf.T5Tokenizer(_scored(["<pad>", "</s>", "<unk>"]), extra_ids=2)
    config = hf.T5Config(
        vocab_size=len(tokenizer), d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2,
        decoder_start_token_id=0, initializer_factor=3.0,
        task_specific_params={"translation_en_to_de": {"prefix": "old "}},
    )  # fmt: skip
    return tokenizer, hf.T5ForConditionalGeneration(config), "old ", {}


FAMILIES = {family.__name__: family for family in (marian, m2m100, nllb, mbart, mbart50, t5)}


def saved(family, folder):
    """Save a model in a folder. Returns its tokeniser, itself, its prefix and its options."""
    torch.manual_seed(0)
    (folder / "parts").mkdir(parents=True)
    tokenizer, model, prefix, options = FAMILIES[family](folder / "parts")
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return tokenizer, model.eval(), prefix, options


def card(width=0, target="de", tokenizer="pretokenized", **network):
    return NeuralCard(
        source="en",
        target=target,
        tokenizer=tokenizer,
        text_rules=2,
        network=NetworkSettings(regions="objects" if width else "none", **network),
        extractor=Extractor(name="boxes", objects=20) if width else None,
        feature_width=width,
        hard_masking=None,
    )


def ours(folder, fine_tuning=None, **options):
    settings = FineTuningSettings(**fine_tuning or {})
    return from_pretrained(card(**options), str(folder), settings, None)
