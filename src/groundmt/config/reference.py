"""Writes the config's JSON schema and its page in the docs, from the settings themselves."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic_core import to_json

from groundmt.config.layers import Config
from groundmt.config.schema import ClusterSettings, Corpus, Recipe, SystemEntry, SystemRecipe, Table
from groundmt.corpus.settings import BottomUpFiles, Columns, FurtherSet, HoldOutSettings
from groundmt.settings.base import Settings

_INTRODUCTION = """\
# Settings

`make schema` writes this page from the settings' classes.

Give settings in `config.yaml`, in a file of your own (`--configfile mine.yaml`, merged into it key
by key), or after `--config`, as in `--config 'search={beam: 12}'`. An unknown key is an error.

A stage's settings come in layers, and a later layer wins: the defaults below, the chosen corpus,
the top level, and the system.
"""


def schema() -> str:
    """The config's JSON schema, for editors."""
    return json.dumps(Config.model_json_schema(), indent=1, sort_keys=True) + "\n"


def page() -> str:
    """The page of the docs that lists every key."""
    lines = [
        _INTRODUCTION,
        *_section("Top level", Config, inherited=Recipe),
        *_section("Top level or corpus", Recipe),
        *_section("`corpora.NAME`", Corpus, inherited=Recipe),
        *_section("`corpora.NAME.sets.NAME`", FurtherSet),
        *_section("`corpora.NAME.columns`", Columns),
        *_section("`corpora.NAME.hold_out`", HoldOutSettings),
        *_section("`corpora.NAME.bottom_up`", BottomUpFiles),
        *_section("`systems.NAME`", SystemEntry),
        *_section("`tables.NAME`", Table),
        *_section("`cluster`", ClusterSettings),
    ]
    for name, field in Recipe.model_fields.items():
        if isinstance(field.default, Settings):
            where = " (also in a system)" if name in SystemRecipe.model_fields else ""
            lines += _section(f"`{name}`{where}", type(field.default))
            for key, part in field.default:
                if isinstance(part, Settings) and key not in Recipe.model_fields:
                    lines += _section(f"`{name}.{key}`", type(part))
    return "\n".join(lines)


def _section(
    title: str, group: type[Settings], inherited: type[Settings] = Settings
) -> Iterator[str]:
    yield from (f"## {title}", "", str(group.__doc__), "")
    yield from ("| Key | Default | Meaning |", "|---|---|---|")
    properties = group.model_json_schema()["properties"]
    for name, field in group.model_fields.items():
        if name in inherited.model_fields or not field.description:
            continue
        default = field.get_default(call_default_factory=True)
        shown = "required" if field.is_required() else f"`{to_json(default).decode()}`"
        allowed = properties[name].get("enum")
        choices = f" One of: {', '.join(allowed)}." if allowed else ""
        yield f"| `{name}` | {shown.replace(',', ', ')} | {field.description}{choices} |"
    yield ""


if __name__ == "__main__":
    for path, text in zip(sys.argv[1:], (schema(), page()), strict=True):
        Path(path).write_text(text, encoding="utf-8")
