"""A user's own metric, named `module:function`."""

import math
import pkgutil
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from groundmt.evaluation.metrics.base import Measurement, Metric, Scored
from groundmt.runtime import InputError
from groundmt.storage.own_code import file_of_module, local_imports

PATTERN = r"^\w+(\.\w+)*:\w+$"
_BILLION = 10**9
"""Statistics are whole numbers, so a value is kept as its whole part and its billionths."""


class OwnMetric(Metric):
    """The mean of the numbers that a function gives for the sentences."""

    function: ClassVar[str]
    is_of_sentences = True
    decodes = True  # It may run a large model of its own.

    def own_files(self) -> list[str]:
        """The function's module and those that it imports, so that an edit scores again."""
        module = self.function.partition(":")[0]
        return [file_of_module(module), *local_imports(module)]

    def measure(self, scored: Scored) -> Measurement:
        """Call the function once, with all sentences."""
        returned = self._loaded()(scored.sources(), scored.translations(), scored.references)
        wanted = f"{self.function} must return one number for each of {len(scored.pairs)} sentences"
        try:
            values = [float(value) for value in returned]
        except (TypeError, ValueError) as error:
            raise InputError(f"{wanted} ({error}).") from error
        if len(values) != len(scored.pairs):
            raise InputError(f"{wanted}, and it returned {len(values)}.")
        for pair, value in zip(scored.pairs, values, strict=True):
            if not abs(value) <= _BILLION:
                raise InputError(f"{self.function} gave {value} for {pair.id}. The limit is ±1e9.")
        statistics = [[*divmod(round(value * _BILLION), _BILLION), 1] for value in values]
        return Measurement(math.fsum(values) / len(values), statistics=statistics)

    def _loaded(self) -> Callable[..., Any]:
        sys.path.insert(0, str(Path.cwd()))
        sys.dont_write_bytecode = True  # Python's cache would miss an edit within the same second.
        module, _, name = self.function.partition(":")
        if not callable(function := getattr(pkgutil.resolve_name(module + ":"), name, None)):
            raise InputError(f"{self.own_files()[0]} must define the function '{name}'.")
        return function  # type: ignore[no-any-return]

    @classmethod
    def decimals(cls, value: float) -> int:
        """Enough for four significant digits, since its scale is not known."""
        return max(2, 3 - math.floor(math.log10(abs(value) or 1)))

    @classmethod
    def total(cls, sums: list[int]) -> float:
        whole, billionths, sentences = sums
        return (whole + billionths / _BILLION) / sentences


@cache
def own_metric(name: str) -> type[Metric]:
    """The metric that calls one function."""

    class NamedMetric(OwnMetric):
        function, headings = name, (name,)
        gain_headings = f"{name} gain", f"{name} 95% interval", f"{name} p"
        note = f"{name} is the mean of that function's values. Higher is taken to be better."

    return NamedMetric
