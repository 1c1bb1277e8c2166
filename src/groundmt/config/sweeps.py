"""A system with a `sweep` stands for one system for each combination of its values."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import product
from math import prod
from typing import Any
from urllib.parse import quote

Sweep = Mapping[str, tuple[Any, ...]]
"""Values by a dotted key, such as "training.learning_rate"."""

SEPARATOR = "@"
MAX_ROWS = 200
_NOT_IN_A_NAME = re.compile(r"[/\\{}\n,]")


def inherited(layers: Iterable[Mapping[str, Any]]) -> Sweep:
    """The sweep that is left after all layers of a system. One that sets a key ends its sweep."""
    sweep: dict[str, tuple[Any, ...]] = {}
    for layer in layers:
        sweep = {key: values for key, values in sweep.items() if not _is_set(key, layer)}
        sweep |= layer.get("sweep", {})
    return sweep


def variants(name: str, sweep: Sweep) -> dict[str, list[dict[str, Any]]]:
    """By a name such as "fast@training.learning_rate=0.001", a layer for each of its values."""
    if (rows := prod(map(len, sweep.values()))) > MAX_ROWS:
        raise ValueError(f"system '{name}' sweeps {rows:,} combinations; the limit is {MAX_ROWS}")
    found = {}
    for values in product(*sweep.values()) if sweep else ():
        chosen = list(zip(sweep, values, strict=True))
        labels = (f"{key}={_shown(value)}" for key, value in chosen)
        found[SEPARATOR.join([name, *labels])] = [_nested(key, value) for key, value in chosen]
    return found


def _nested(key: str, value: Any) -> dict[str, Any]:
    return dict(reduce(lambda inner, part: {part: inner}, reversed(key.split(".")), value))


def _is_set(key: str, layer: Any) -> bool:
    first, dot, rest = key.partition(".")
    return (
        isinstance(layer, Mapping) and first in layer and (not dot or _is_set(rest, layer[first]))
    )


def _shown(value: Any) -> str:
    """A value as part of a name, and so of a path."""
    if isinstance(value, Mapping):
        return "+".join(f"{_shown(key)}:{_shown(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return "+".join(map(_shown, value))
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    return _NOT_IN_A_NAME.sub(lambda found: quote(found[0], safe=""), text)
