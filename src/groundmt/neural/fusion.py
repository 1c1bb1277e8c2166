"""Fusion layers, which put the picture into the source states."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import torch
from torch import Tensor, nn

from groundmt.neural.layers import RECURRENT_TEMPERATURE, Attention, average, padding_bias
from groundmt.neural.settings import NetworkSettings
from groundmt.runtime import InputError
from groundmt.storage.model_folder import CARD_FILE


class Fusion(nn.Module, ABC):
    """A layer that mixes what is seen of the picture into each source word's state."""

    @abstractmethod
    def forward(self, states: Tensor, regions: Tensor, present: Tensor) -> Tensor:
        """Return fused states of the shape of `states`, which is [rows, source, width].

        regions is [rows, regions, region width], and a masked region is all zeros.
        present is [rows, regions]: false for padding, and true at least once in each row.
        """


class ObjectAttention(Fusion):
    """Eq. 2: each source word attends to the objects."""

    def __init__(self, width: int, region_width: int, heads: int, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.attention = Attention(width, region_width, heads, RECURRENT_TEMPERATURE)
        self.output = nn.Linear(width, width)

    def forward(self, states: Tensor, regions: Tensor, present: Tensor) -> Tensor:
        """VASR, to which the residual adds the words' own states."""
        objects = self.attention.remember(regions, padding_bias(present, regions))
        vasr: Tensor = self.output(self.attention(states, objects))
        return states + vasr if self.residual else vasr


class GatedFusion(Fusion):
    """Wu et al. (2021): each word gates one vector of the whole picture, and adds it."""

    def __init__(self, width: int, region_width: int) -> None:
        super().__init__()
        self.picture = nn.Linear(region_width, width, bias=False)
        self.gate = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, regions: Tensor, present: Tensor) -> Tensor:
        """Add the mean of the regions to each word, as far as its gate allows."""
        picture = self.picture(average(regions, present))[:, None].expand_as(states)
        gate: Tensor = self.gate(torch.cat([states, picture], -1)).sigmoid()
        return states.addcmul(gate, picture)


class SelectiveAttention(Fusion):
    """Li et al. (2022): one head attends to the regions, and a gate blends that with the word."""

    def __init__(self, width: int, region_width: int) -> None:
        super().__init__()
        self.attention = Attention(width, region_width, heads=1)
        self.gate = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, regions: Tensor, present: Tensor) -> Tensor:
        """Move each word's state toward what it has selected, as far as its gate allows."""
        memory = self.attention.remember(regions, padding_bias(present, regions))
        selected = self.attention(states, memory)
        return states.lerp(selected, self.gate(torch.cat([states, selected], -1)).sigmoid())


def fusion_layer(settings: NetworkSettings, code: Path | None = None) -> nn.Module:
    """Build the layer that the settings name. `code` is the file of a user's own.

    It takes regions that have been projected to the width of the embeddings.
    """
    widths = settings.hidden, settings.embedding
    if settings.own_fusion:
        assert code
        return _own_class(code, settings.fusion.partition(":")[2])(*widths)
    if settings.fusion == "object_attention":
        return ObjectAttention(*widths, settings.heads, settings.residual)
    return GatedFusion(*widths) if settings.fusion == "gated" else SelectiveAttention(*widths)


def _own_class(code: Path, name: str) -> type[nn.Module]:
    """Load a user's class from its file. An import would leave bytecode in a model folder."""
    module = sys.modules["groundmt_fusion"] = ModuleType("groundmt_fusion")
    with _importing_from(code.parent if (code.parent / CARD_FILE).exists() else Path.cwd()):
        exec(compile(code.read_bytes(), code, "exec"), vars(module))
    layer = getattr(module, name, None)
    if not (isinstance(layer, type) and issubclass(layer, nn.Module)):
        raise InputError(f"{code} must define '{name}' as a subclass of torch.nn.Module.")
    return layer


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a layer import the modules in its folder. Another model's may have the same names."""
    before, wrote_none = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, place := str(folder.resolve()))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path.remove(place)
        sys.dont_write_bytecode = wrote_none
        for name in sys.modules.keys() - before:
            top = Path(place, name.partition(".")[0])
            if top.is_dir() or top.with_suffix(".py").is_file():
                del sys.modules[name]
