"""Where a corpus's own files are, whether they are the user's, downloaded or generated."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundmt.corpus.settings import CorpusSettings, FileOfEachSet
from groundmt.storage.files import walk_user_folder
from groundmt.storage.paths import files_in


@dataclass(frozen=True)
class CorpusLocations:
    """Turns the corpus's patterns into paths. "Given" files are the user's own."""

    corpus: CorpusSettings
    targets: tuple[str, ...]
    folder: Path
    splits_folder: Path
    """Where a corpus is laid out that does not come as parallel files of every split."""

    def file(self, pattern: str, split: str = "", lang: str = "") -> str:
        """The path that a pattern stands for, in one set and language."""
        return str(self.folder / pattern.replace("{split}", split).replace("{lang}", lang))

    def location(self, name: str | None) -> str | None:
        """The path of a file or folder that the config may have left out."""
        return self.file(name) if name else None

    def training_file(self, pattern: str, lang: str) -> str:
        """The path that a pattern stands for, in the training set."""
        return self.file(pattern, self.corpus.train, lang)

    @property
    def need_laying_out(self) -> bool:
        """Whether a stage must first write the corpus as parallel files."""
        return bool(self.corpus.file or self.corpus.held_out)

    def texts(self, split: str, lang: str) -> list[str]:
        """A split's text in one language, and then its further references."""
        corpus, count = self.corpus, 1
        if lang != corpus.source and split != corpus.train:
            count += len(corpus.columns.references if corpus.columns else corpus.references)
        if not self.need_laying_out:
            return self._given_texts(split, lang)[:count]
        suffixes = ["", *(f".{number}" for number in range(2, count + 1))]
        return [str(self.splits_folder / f"{split}.{lang}{suffix}") for suffix in suffixes]

    def _given_texts(self, split: str, lang: str) -> list[str]:
        return [self.file(p, split, lang) for p in (self.corpus.text, *self.corpus.references)]

    def image_list(self, split: str) -> str | None:
        """The file that names each picture of a set, if the corpus has pictures."""
        if self.need_laying_out and self.corpus.names_pictures:
            return str(self.splits_folder / f"{split}.images")
        return self.given_image_list(split)

    def given_image_list(self, split: str) -> str | None:
        """The same before any laying out."""
        return self.corpus.image_list and self.file(self.corpus.image_list, split)

    @property
    def image_lists(self) -> list[str]:
        """The image lists of all sets."""
        return list(filter(None, map(self.image_list, self.corpus.splits)))

    def file_of_set(self, key: str, files: FileOfEachSet | None, split: str) -> str | list[str]:
        """A set's file among those of a config key, as a rule's input.

        Where the key names no file for the set, the path says so, and is reported as missing.
        """
        if not files:
            return []
        name = files if isinstance(files, str) else files.get(split)
        return self.file(name, split) if name else f"the file of {split} in `{key}`"

    @property
    def training_source(self) -> str:
        """The source text of the training set."""
        return self.texts(self.corpus.train, self.corpus.source)[0]

    def splits(self, lang: str) -> dict[str, dict[str, Any]]:
        """For each split, the fields of `SplitFiles`."""
        return {
            split: {
                "text": self.texts(split, lang)[0],
                "source": self.texts(split, self.corpus.source)[0],
                "references": self.texts(split, lang)[1:],
                "image_list": self.image_list(split),
            }
            for split in self.corpus.splits_in(lang)
        }

    def text_files(self, lang: str) -> list[str]:
        """Every file that `splits` names."""
        return files_in(self.splits(lang))

    @property
    def given(self) -> dict[str, Any]:
        """For each split that the user has, its one file, or the fields of `ParallelFiles`."""
        corpus, given = self.corpus, dict[str, Any]()
        for split in (split for split in corpus.splits if split not in corpus.held_out):
            texts = [self._given_texts(split, target) for target in self.targets]
            given[split] = (
                self.file(corpus.file, split)
                if corpus.file
                else self._files(
                    self.file(corpus.text, split, corpus.source),
                    texts,
                    self.given_image_list(split),
                )
            )
        return given

    @property
    def laid_out(self) -> dict[str, Any]:
        """Where each split goes, in the form of `given`."""
        return {
            split: self._files(
                self.texts(split, self.corpus.source)[0],
                [self.texts(split, target) for target in self.targets],
                self.image_list(split),
            )
            for split in self.corpus.splits
        }

    @staticmethod
    def _files(source: str, targets: list[list[str]], image_list: str | None) -> dict[str, Any]:
        """The fields of `ParallelFiles`.

        All first references come before all second ones, which a split may lack.
        """
        references = [file for files in zip(*targets, strict=True) for file in files]
        return {"texts": [source, *references], "image_list": image_list}

    @property
    def given_files(self) -> list[str]:
        """Every file of text, and every image list, that the user must have."""
        if self.need_laying_out:
            return files_in(self.given)
        return files_in([self.splits(target) for target in self.targets])

    @property
    def laid_out_files(self) -> list[str]:
        """Every file that laying out writes."""
        return files_in(self.laid_out)

    @property
    def layout(self) -> dict[str, Any]:
        """The fields of `corpus.formats.columns.FileLayout`."""
        fields = self.corpus.model_dump(include={"source", "target", "columns", "header"})
        return {**fields, "pictures": self.corpus.names_pictures}

    def expects(self, name: str | None) -> bool:
        """Whether the folder should be there. Multi30K's text is of use without Entities."""
        return bool(name and (self.corpus.origin != "multi30k" or Path(self.file(name)).exists()))

    def generated(self, name: str | None) -> list[str]:
        """The folder as a rule's input, if a rule makes it."""
        return [self.file(name)] if name and self.corpus.origin == "demo" else []

    def listing(self, name: str | None) -> str | None:
        """A digest of a user's folder or archive: Snakemake misses edits inside a folder."""
        if name is None or self.generated(name):
            return None
        top = self.file(name)
        files = [top] if Path(top).is_file() else []
        for folder, names in walk_user_folder(top):
            files += [f"{folder}/{name}" for name in names if not name.endswith(".yaml")]
        digest = hashlib.sha256()
        for file in sorted(filter(os.path.exists, files)):
            status = os.stat(file)  # noqa: PTH116 (pathlib is slow on 60,000 files)
            digest.update(ascii((file, status.st_size, status.st_mtime_ns)).encode())
        return digest.hexdigest()
