"""The kinds of system, each described in its own file. Start with `base.py`.

`opened.py` is what a trained system of any kind can do with a sentence's tokens.
`whole_lines.py` extends that to lines of raw text, and `translator.py` wraps it for users, who give
it text and pictures.
"""

from pathlib import Path

from groundmt.runtime import InputError
from groundmt.systems.base import SystemSettings
from groundmt.systems.composite.ensemble import EnsembleSystem
from groundmt.systems.composite.filled import FilledSystem
from groundmt.systems.composite.joined import JoinedSystem
from groundmt.systems.external import ExternalSystem
from groundmt.systems.neural import NeuralSystem
from groundmt.systems.opened import RunOptions, TranslationSystem
from groundmt.systems.phrase_based import PhraseBasedSystem
from groundmt.systems.stored import StoredSystem

KINDS: dict[str, type[SystemSettings]] = {
    "ovc": NeuralSystem,
    "btg": PhraseBasedSystem,
    "joined": JoinedSystem,
    "ensemble": EnsembleSystem,
    "filled": FilledSystem,
    "stored": StoredSystem,
    "external": ExternalSystem,
}


def open_system(folder: Path, options: RunOptions) -> TranslationSystem:
    """Open a model folder of any kind."""
    from groundmt.storage.model_folder import read_card

    kind = str(read_card(folder).get("kind"))
    if not (opened_as := KINDS.get(kind, SystemSettings).opened_as):
        raise InputError(f"{folder} holds a model of the unknown kind '{kind}'. Upgrade groundmt.")
    return opened_as(folder, options._replace(opener=open_system))
