"""How fast this machine is, for rough guesses at how long a job will take."""

import time
from collections.abc import Callable
from typing import NamedTuple, Self

_REFERENCE_SECONDS = 0.0105
"""What `_shuffle_words` takes on the machine that the guesses' constants were fitted on."""
_MATRIX_SIDE = 512
_SHARE_OF_PEAK = 0.55
"""Of a lone matrix product's rate, what a network reaches."""


class TextSize(NamedTuple):
    """How much text a job works on."""

    sentences: int = 0
    words: float = 0

    @property
    def length(self) -> float:
        """Of a mean sentence."""
        return self.words / max(1, self.sentences)


class Machine(NamedTuple):
    """The speed of one core."""

    slowness: float
    """The time that it takes over ordinary code, where the reference machine takes 1."""
    flops: float
    """A network's floating-point operations in a second."""

    @classmethod
    def measure(cls) -> Self:
        """Time two small tasks, which takes a tenth of a second."""
        import numpy as np
        from threadpoolctl import threadpool_limits

        matrix = np.ones((_MATRIX_SIDE, _MATRIX_SIDE), np.float32)
        with threadpool_limits(1):
            peak = 2 * _MATRIX_SIDE**3 / _best_time(lambda: matrix @ matrix)
        return cls(_best_time(_shuffle_words) / _REFERENCE_SECONDS, _SHARE_OF_PEAK * peak)


def _shuffle_words() -> object:
    return sorted({str(number * 7919 % 10007): number for number in range(20_000)})


def _best_time(task: Callable[[], object]) -> float:
    """In this thread's CPU time, which the jobs that run beside it hardly change."""
    times = []
    for _ in range(4):
        started = time.thread_time()
        task()
        times.append(time.thread_time() - started)
    return min(times)
