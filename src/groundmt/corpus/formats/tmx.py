"""Translation memories in TMX."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from groundmt.corpus.formats.base import CorpusFormat, Row
from groundmt.runtime import InputError
from groundmt.storage.files import opened

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


class Tmx(CorpusFormat):
    """A row for each translation unit, and a column for each language."""

    suffixes, line_name, has_names = (".tmx",), "unit", True

    def rows(self, path: Path) -> list[Row]:
        units = []
        try:
            with opened(path) as stream:
                for _, element in iterparse(stream):
                    if _name(element) == "tu":
                        units.append(_texts(element))
                        element.clear()
        except (ParseError, LookupError, ValueError, RecursionError) as error:
            raise InputError(f"{path} is not well-formed TMX ({error}). Export it again.") from None
        codes = list({code: None for unit in units for code in unit})
        rows = ([unit.get(code, "") for code in codes] for unit in units)
        return [Row(line, cells) for line, cells in enumerate([codes, *rows])]


def _texts(unit: Element) -> dict[str, str]:
    """A unit's text by language. If a language occurs twice, its first text counts."""
    return {
        variant.get(_LANG, variant.get("lang", "")).lower(): _text(segment)
        for variant in reversed(unit.findall("{*}tuv"))
        for segment in variant.findall("{*}seg")
    }


def _text(element: Element) -> str:
    """A segment's text, without the formatting codes in its inline elements."""
    parts = [element.text or ""]
    for inline in element:
        # A lone placeholder (<ph>) may stand for a line break.
        inner = _text(inline) if _name(inline) == "hi" else " " if _name(inline) == "ph" else ""
        parts += inner, inline.tail or ""
    return "".join(parts)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
