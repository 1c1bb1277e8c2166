"""Where a corpus's own files are, whether they are the user's, downloaded or generated."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from groundmt.settings.config import Corpus


@dataclass(frozen=True)
class Sources:
    corpus: Corpus
    folder: Path

    def file(self, pattern: str, split: str = "", lang: str = "") -> str:
        return str(self.folder / pattern.replace("{split}", split).replace("{lang}", lang))

    def location(self, name: str | None) -> str | None:
        return self.file(name) if name else None

    def training_file(self, pattern: str, lang: str) -> str:
        return self.file(pattern, self.corpus.train, lang)

    @property
    def image_lists(self) -> list[str]:
        pattern = self.corpus.image_list
        return [self.file(pattern, split) for split in self.corpus.splits] if pattern else []

    def splits(self, lang: str) -> dict[str, dict[str, object]]:
        """For each split, the fields of `corpus.text.SplitFiles`."""
        corpus = self.corpus
        return {
            split: {
                "text": self.file(corpus.text, split, lang),
                "source": self.file(corpus.text, split, corpus.source),
                "references": self._references(split, lang),
                "image_list": corpus.image_list and self.file(corpus.image_list, split),
            }
            for split in corpus.splits
        }

    def text_files(self, lang: str) -> list[str]:
        """Every file that `splits` names."""
        corpus = self.corpus
        files = set(self.image_lists)
        for split in corpus.splits:
            files.update(self.file(corpus.text, split, side) for side in (corpus.source, lang))
            files.update(self._references(split, lang))
        return sorted(files)

    def _references(self, split: str, lang: str) -> list[str]:
        if lang == self.corpus.source or split == self.corpus.train:
            return []
        return [self.file(pattern, split, lang) for pattern in self.corpus.references]

    def generated(self, name: str | None) -> list[str]:
        """The folder as a rule's input, if a rule makes it."""
        return [self.file(name)] if name and self.corpus.origin == "demo" else []

    def listing(self, name: str | None) -> str | None:
        """A digest of a user's folder or archive: Snakemake misses edits inside a folder."""
        if name is None or self.generated(name):
            return None
        top = self.file(name)
        files = [top] if Path(top).is_file() else []
        files += [f"{folder}/{file}" for folder, _, names in os.walk(top) for file in names]
        digest = hashlib.sha256()
        for file in sorted(filter(os.path.exists, files)):
            status = os.stat(file)  # noqa: PTH116 (pathlib is slow on 60,000 files)
            digest.update(ascii((file, status.st_size, status.st_mtime_ns)).encode())
        return digest.hexdigest()
