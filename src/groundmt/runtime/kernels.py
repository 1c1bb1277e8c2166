"""The decorators for numba code.

numba's cache notices a change only in a function's own file, not in a helper that it calls from
another. So the cache folder is named after the source of every file that holds kernels.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numpy.typing import NDArray

from groundmt.runtime.progress import busy

Array = NDArray[Any]
Record = Any
"""One element of a structured array. Setting its fields writes into the array."""

Function = TypeVar("Function", bound=Callable[..., Any])

_INNER = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def _cache_folder() -> Path:
    digest = hashlib.sha256(numba.__version__.encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = file.read_bytes()
        if b"groundmt.runtime.kernels" in source:
            digest.update(source)
    caches = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(caches).expanduser() / "groundmt" / digest.hexdigest()[:16]


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Says that the job is compiling, from a kernel's start to the end of its last helper."""

    def __init__(self) -> None:
        self._depth, self._notice = 0, ExitStack()

    def on_start(self, _: object) -> None:
        if not self._depth:
            self._notice.enter_context(busy("compiling, on the first run only"))
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._notice.close()


numba.config.CACHE_DIR = str(_cache_folder())
event.register("numba:compile", _CompilingNotice())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, so threads run it in parallel."""
    compile = numba.njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, compile(function))


def routine(function: Function) -> Function:
    """Compile a function that only compiled code calls.

    It cannot allocate, so it counts no references, which is what makes named tuples of arrays slow
    to pass around in a hot loop. A call from Python crashes the process.
    """
    return cast(Function, numba.njit(forceinline=False, **_INNER)(function))


def helper(function: Function) -> Function:
    """Compile a `routine` that is inlined into its callers."""
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))
