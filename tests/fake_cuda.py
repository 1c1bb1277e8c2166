"""A CUDA device for machines without one.

Tensors that are sent to it stay on the CPU, but claim to be on `cuda`, and get CUDA's errors: for
mixing with CPU tensors, and for `.numpy()`. So the CUDA path runs, and gives real results. What
this cannot see is the inside of a backward pass, and the limits of CUDA's own kernels.

It needs only PyTorch, since detectron2's environment runs it too.
"""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CARD = torch.device("cuda", 0)
_CLAIMS = {"device": CARD, "is_cuda": True, "is_cpu": False}
# The host needs these results, or their size, and so waits for the card.
_WAITING = {
    "item", "tolist", "cpu", "nonzero", "unique", "masked_select", "equal",
    "__bool__", "__float__", "__int__", "__index__",
}  # fmt: skip
_ACROSS_DEVICES = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "view_as", "expand_as"}


def _on_card(tensor):
    """The mark is on the storage, so views and parameters share it."""
    return getattr(tensor.untyped_storage(), "on_card", False)


def _tensors(nested):
    return [leaf for leaf in tree_leaves(nested) if isinstance(leaf, Tensor)]


def _put_on_card(nested):
    for tensor in _tensors(nested):
        tensor.untyped_storage().on_card = True
    return nested


def _is_cuda(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


class FakeCuda(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.waits = 0
        self.calls = []
        """The name of each function that was given a tensor on the card."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name in ("device", "_parse_to"):
            return function(*args, **kwargs)
        if name == "__get__" and function.__self__.__name__ in _CLAIMS and _on_card(args[0]):
            return _CLAIMS[function.__self__.__name__]
        if name in ("to", "cpu", "cuda"):
            return self._move(name, *args, **kwargs)

        given = _tensors((args, kwargs))
        is_on_card = any(map(_on_card, given))
        if is_on_card:
            self._check(name, args, given)
        if name == "copy_":
            return function(*args, **kwargs)
        if (device := kwargs.get("device")) is not None:
            is_on_card = _is_cuda(device)
            kwargs = {**kwargs, "device": "cpu" if is_on_card else device}
            if given and name in ("as_tensor", "asarray") and is_on_card != _on_card(given[0]):
                args = given[0].clone(), *args[1:]
        result = function(*args, **kwargs)
        return _put_on_card(result) if is_on_card else result

    def _move(self, name, tensor, *args, **kwargs):
        if name != "to":
            args, kwargs = (name,), {}
        places = [
            v for v in (*args, *kwargs.values()) if isinstance(v, str | torch.device | Tensor)
        ]
        was_on_card = to_card = _on_card(tensor)
        if places:
            to_card = _on_card(places[0]) if isinstance(places[0], Tensor) else _is_cuda(places[0])
        args, kwargs = tree_map(lambda v: "cpu" if _is_cuda(v) else v, (args, kwargs))
        moved = tensor.to(*args, **kwargs)
        if to_card != was_on_card:
            moved = moved.clone()
            self.waits += was_on_card
        return _put_on_card(moved) if to_card else moved

    def _check(self, name, args, given):
        self.calls.append(name)
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name in ("__getitem__", "__setitem__"):
            indices = _tensors(args[1])
            self.waits += any(index.dtype == torch.bool for index in indices)
            if _on_card(args[0]):  # Its indices may be anywhere.
                given = [args[0], *_tensors(args[2:])]
        self.waits += name in _WAITING
        on_cpu = [tensor for tensor in given if tensor.dim() and not _on_card(tensor)]
        if on_cpu and name not in _ACROSS_DEVICES:
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")


@contextmanager
def driver(cards=((8, 0),), starts=True, built_for=("sm_80",), free=2**33):
    """What `torch.cuda` says of a machine with cards of these capabilities."""
    answers = {
        "device_count": len(cards),
        "is_available": starts and bool(cards),
        "current_device": 0,
        "set_device": None,
        "get_arch_list": list(built_for),
        "mem_get_info": (free, free),
        "is_current_stream_capturing": False,
    }

    def capability(card=0):
        assert starts, "CUDA was used though it does not start"
        return cards[card if isinstance(card, int) else card.index or 0]

    with ExitStack() as patches:
        patches.enter_context(patch("torch.cuda.get_device_capability", capability))
        patches.enter_context(patch("torch.cuda.get_device_name", lambda _: "Fake card"))
        # Optimizers ask the real one whether it is recording a graph.
        patches.enter_context(patch("torch.accelerator.current_accelerator", return_value=None))
        patches.enter_context(patch("torch.nn.RNNBase.flatten_parameters"))  # It calls cuDNN.
        for name, answer in answers.items():
            patches.enter_context(patch(f"torch.cuda.{name}", return_value=answer))
        yield


@contextmanager
def fake_cuda(**machine):
    with driver(**machine), FakeCuda() as card:
        yield card
