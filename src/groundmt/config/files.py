"""A config as files: the one that we ship, and the faults that only a file can show."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from groundmt.runtime import InputError
from groundmt.storage.files import stream_lines

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds a copy of the workflow. An editable install does too, but that goes stale.
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
CONFIG_FILE = "config.yaml"


@cache
def shipped_config() -> dict[str, Any]:
    """The corpora, systems and tables that lie under every user's config."""
    return dict(yaml.safe_load((PROJECT / CONFIG_FILE).read_bytes()))


def require_readable(file: Path) -> None:
    """Refuse a config that Snakemake could not load. It would not say where the fault is."""
    text = "".join(stream_lines(file, strip=False))
    with suppress(ValueError):  # Snakemake tries JSON first, which may hold tabs.
        if isinstance(json.loads(text), dict):
            return
    try:
        loaded = yaml.full_load(text)  # As Snakemake does.
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{file}, line {mark.line + 1}" if mark else file
        raise InputError(
            f"{place}: not valid YAML ({getattr(error, 'problem', error)}). Indent with spaces, "
            'and quote a value that has braces or a colon, as in `text: "{split}.{lang}"`.'
        ) from None
    if not isinstance(loaded, dict):
        raise InputError(f"{file} has no keys. A config starts like `corpus: mine`.")


def repeated_keys(file: Path) -> Iterator[str]:
    """A message for each key that stands twice in one mapping."""
    with suppress(yaml.YAMLError):
        nodes, visited = [yaml.compose(file.read_bytes())], set()
        for node in nodes:
            if node in visited or not isinstance(node, yaml.MappingNode):
                continue
            visited.add(node)  # An alias leads to the same node again.
            lines: dict[str, int] = {}
            for key, value in node.value:
                name, line = str(key.value), key.start_mark.line + 1
                if name in lines and name != "<<":
                    yield (
                        f"{file}, lines {lines[name]} and {line}: the key `{name}` is given twice, "
                        "and the first is lost. Join the two."
                    )
                lines[name] = line
                nodes.append(value)
