"""spaCy's lists of function words."""

from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path


def stop_words(code: str) -> set[str]:
    """A language's list, or none. Importing spaCy would take seconds, so its file is run alone."""
    file = Path(str(distribution("spacy").locate_file(f"spacy/lang/{code}/stop_words.py")))
    return set(run_path(str(file))["STOP_WORDS"]) if code.isalpha() and file.exists() else set()
