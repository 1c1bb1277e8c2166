"""Corpora that come as one file of rows and columns.

`FORMATS` lists the readers, and `base.CorpusFormat` is what each must offer. Start with
`reading.py`, which turns any reader's rows into sentence pairs. `header.py` finds the header,
`names.py` what its names mean, and `columns.py` which column is which.
"""

from pathlib import Path

from groundmt.corpus.formats.base import CorpusFormat
from groundmt.corpus.formats.delimited import Csv, Tsv
from groundmt.corpus.formats.records import JsonLines, Parquet
from groundmt.corpus.formats.spreadsheet import Spreadsheet
from groundmt.corpus.formats.tmx import Tmx

FORMATS: tuple[CorpusFormat, ...] = (Tsv(), Csv(), Spreadsheet(), JsonLines(), Parquet(), Tmx())


def format_of(path: Path) -> CorpusFormat:
    """The format whose suffix stands last in the file's name. A file of any other name is TSV."""
    name = path.name.lower()
    places = {each: max(map(name.rfind, each.suffixes)) for each in FORMATS}
    last = max(FORMATS, key=places.__getitem__)
    return last if places[last] >= 0 else Tsv()
