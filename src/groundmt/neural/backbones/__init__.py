"""Encoders and decoders. `base.py` says what each must do, and `gru.py` has the paper's."""

from collections.abc import Callable

from groundmt.neural.backbones.base import Decoder, TextEncoder
from groundmt.neural.backbones.gru import GruDecoder, GruEncoder
from groundmt.neural.backbones.transformer import TransformerDecoder, TransformerEncoder

BACKBONES: dict[str, tuple[Callable[..., TextEncoder], Callable[..., Decoder]]] = {
    "gru": (GruEncoder, GruDecoder),
    "transformer": (TransformerEncoder, TransformerDecoder),
}
