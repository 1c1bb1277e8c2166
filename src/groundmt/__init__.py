"""Object-grounded neural translation (OVC) and BTG phrase-based translation.

`load` and `InputError` are the public Python interface. The packages hold the workflow's stages,
and docs/architecture.md says in which order to read them.
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from groundmt.runtime import InputError

if TYPE_CHECKING:
    from groundmt.systems.translator import Translator

__all__ = ["InputError", "load"]


def load(
    folder: str | PathLike[str],
    *,
    beam: int | None = None,
    threads: int = 1,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    trust_code: bool = False,
    protect: bool = True,
) -> "Translator":
    """Open a model folder of any kind. Models on different devices can be open side by side.

    `trust_code` lets it run a fusion layer that it holds. With `protect`, addresses, markup and the
    like in raw text reach the translation whole.
    """
    from groundmt.systems import open_system
    from groundmt.systems.opened import RunOptions
    from groundmt.systems.translator import Translator

    search: dict[str, object] = {} if beam is None else {"beam": beam}
    options = RunOptions(search, threads, device, trust_code)
    return Translator(open_system(Path(folder), options), trust_code, protect)
