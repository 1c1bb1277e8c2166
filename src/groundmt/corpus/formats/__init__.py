"""Corpora that come as one file of rows and columns.

`FORMATS` lists the readers, and `base.CorpusFormat` is what each must offer. Start with
`columns.read_corpus_file`, which turns any reader's rows into sentence pairs.
"""

from pathlib import Path

from groundmt.corpus.formats.base import CorpusFormat
from groundmt.corpus.formats.delimited import Csv, Tsv

FORMATS = (Csv(),)


def format_of(path: Path) -> CorpusFormat:
    """The format whose suffix is in the file's name. A file of any other name is TSV."""
    name = path.name.lower()
    return next((each for each in FORMATS if any(s in name for s in each.suffixes)), Tsv())
