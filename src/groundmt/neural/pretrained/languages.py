"""What tells a pretrained model which languages to translate between: codes, or a prefix."""

from collections.abc import Iterable
from typing import Any

import langcodes

from groundmt.neural.settings import FineTuningSettings
from groundmt.runtime import InputError, first_few, log
from groundmt.settings.base import Settings


class LanguageMarks(Settings):
    """How a pretrained model is told its language pair."""

    prefix: str = ""
    """Text before each source, as T5 and a multilingual Marian take it."""
    codes: tuple[str, str] | None = None
    """The tokeniser's own codes of the source and the target, as M2M100 and mBART take them."""


def language_marks(
    tokenizer: Any, config: Any, languages: tuple[str, str], settings: FineTuningSettings
) -> LanguageMarks:
    """The marks that the settings give, or else those that the model has for these languages."""
    prefix = _prefix(tokenizer, config, *languages) if settings.prefix is None else settings.prefix
    if not (known := list(code_ids(tokenizer))):
        if settings.language_codes:
            raise InputError("This model takes no `fine_tuning.language_codes`. Try `prefix`.")
        return LanguageMarks(prefix=prefix)
    given = settings.language_codes
    if unknown := [code for code in given or () if code not in known]:
        raise InputError(f"The model has no language '{unknown[0]}'. It has {first_few(known)}.")
    source, target = given or (_code_of(each, known, "language_codes") for each in languages)
    return LanguageMarks(prefix=prefix, codes=(source, target))


def code_ids(tokenizer: Any) -> dict[str, int]:
    """The id of each language code, if the tokeniser puts one with every sentence.

    Some versions of transformers open NLLB's and mBART's as plain tokenisers, with no `src_lang`.
    """
    if not {*tokenizer("").input_ids} - {tokenizer.bos_token_id, tokenizer.eos_token_id}:
        return {}
    known = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.get_added_vocab()
    return {code: id for code, id in known.items() if not code.startswith("<")}


def _prefix(tokenizer: Any, config: Any, source: str, target: str) -> str:
    if codes := getattr(tokenizer, "supported_language_codes", None):
        return f"{_code_of(target, codes, 'prefix')} "
    made_for = [getattr(tokenizer, f"{side}_lang", None) for side in ("source", "target")]
    if all(made_for) and made_for != [source, target]:
        log.warning("The model is for %s-%s, and is given %s-%s", *made_for, source, target)
    tasks = getattr(config, "task_specific_params", None) or {}
    if not (known := [task for task in tasks if task.startswith("translation_")]):
        return ""
    pair = "_to_".join(str(_language(code).language) for code in (source, target))
    if f"translation_{pair}" not in known:
        raise InputError(
            f"The model has no prefix for {source}-{target}, but only for {first_few(known)}. To "
            'teach it this pair, set `fine_tuning.prefix`, as in "translate German to English: ".'
        )
    return str(tasks[f"translation_{pair}"].get("prefix", ""))


def _code_of(language: str, codes: Iterable[str], key: str) -> str:
    """The one code for a language, such as "de_DE", "deu_Latn" or ">>deu<<" for "de"."""
    wanted = _language(language)
    found = [code for code in codes if _language(code.strip("<>")).language == wanted.language]
    if len(found) > 1:
        found = [code for code in found if _language(code.strip("<>")).script == wanted.script]
    if len(found) != 1:
        raise InputError(
            f"Could not tell the model's code for '{language}'. Set `fine_tuning.{key}`, from "
            f"{first_few(found or list(codes))}."
        )
    return found[0]


def _language(code: str) -> langcodes.Language:
    """The language of a code, with its likely script, and with Standard Arabic as Arabic."""
    try:
        return langcodes.Language.get(code).prefer_macrolanguage().maximize()
    except ValueError:
        return langcodes.Language.make(code)
