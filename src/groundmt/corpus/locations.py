"""Where a corpus's own files are, whether they are the user's, downloaded or generated."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundmt.corpus.settings import CorpusSettings, FileOfEachSet
from groundmt.storage.paths import files_in

if TYPE_CHECKING:
    from groundmt.corpus.formats.reading import CorpusFile


@dataclass(frozen=True)
class CorpusLocations:
    """Turns the corpus's patterns into paths. "Given" files are the user's own."""

    corpus: CorpusSettings
    targets: tuple[str, ...]
    folder: Path
    own_folder: Path
    """The further sets' folder. It differs from `folder` if that is downloaded or generated."""
    splits_folder: Path
    """Where the sets are laid out that do not come as parallel files of their own."""

    def file(self, pattern: str, split: str = "", lang: str = "") -> str:
        """The path that a pattern stands for, in one set and language."""
        folder = self.own_folder if self.corpus.is_users(split) else self.folder
        return str(folder / pattern.replace("{split}", split).replace("{lang}", lang))

    def location(self, name: str | None) -> str | None:
        """The path of a file or folder that the config may have left out."""
        return self.file(name) if name else None

    def training_file(self, pattern: str, lang: str) -> str:
        """The path that a pattern stands for, in the training set."""
        return self.file(pattern, self.corpus.train, lang)

    def is_laid_out(self, split: str) -> bool:
        """Whether a stage must first write the set as parallel files."""
        corpus = self.corpus
        if corpus.hold_out and split in corpus.splits:
            return True
        is_own = split in corpus.sets and split != corpus.train
        return bool(corpus.files_of(split).file or (corpus.held_out and not is_own))

    @property
    def laying_out_jobs(self) -> list[list[str]]:
        """The sets that each such job writes. The first one is read, and the others split off."""
        corpus = self.corpus
        return [
            [split, *corpus.held_out] if split == corpus.train else [split]
            for split in corpus.all_sets
            if self.is_laid_out(split) and split not in corpus.held_out
            if not (corpus.hold_out and split in corpus.splits)
        ]

    def texts(self, split: str, lang: str) -> list[str]:
        """A set's text in one language, and then its further references."""
        corpus, count = self.corpus, 1
        if lang != corpus.source and split != corpus.train:
            count += corpus.files_of(split).further_references
        if not self.is_laid_out(split):
            return self._given_texts(split, lang)[:count]
        suffixes = ["", *(f".{number}" for number in range(2, count + 1))]
        return [str(self.splits_folder / f"{split}.{lang}{suffix}") for suffix in suffixes]

    def _given_texts(self, split: str, lang: str) -> list[str]:
        files = self.corpus.files_of(split)
        if self.corpus.contrastive_folder(split):
            return [
                self.contrastive(split, "src" if lang == self.corpus.source else "correct", lang)
            ]
        return [self.file(pattern, split, lang) for pattern in (files.text, *files.references)]

    def contrastive(self, split: str, name: str, lang: str) -> str:
        """One of a contrastive set's texts: "src", "correct" or "incorrect"."""
        return self.file(f"{self.corpus.contrastive_folder(split)}/{name}.{lang}", split)

    def image_list(self, split: str) -> str | None:
        """The file that names each picture of a set, if the set has pictures."""
        if self.is_laid_out(split) and self.corpus.names_pictures(split):
            return str(self.splits_folder / f"{split}.images")
        return self.given_image_list(split)

    def given_image_list(self, split: str) -> str | None:
        """The user's own list of a set's pictures, before any laying out."""
        pattern = self.corpus.files_of(split).image_list
        return pattern and self.file(pattern, split)

    def picture_folders(self, split: str) -> list[str]:
        """The folders that hold a set's pictures."""
        corpus = self.corpus
        is_own = corpus.is_users(split) and corpus.sets[split].pictures
        folder = self.own_folder if is_own else self.folder
        return [str(folder / name) for name in corpus.files_of(split).picture_folders]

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

    def text_of(self, split: str, lang: str) -> dict[str, Any]:
        """The files from which a set is tokenised, by that stage's names for them."""
        text, *references = self.texts(split, lang)
        return {
            "text": text,
            "source": self.texts(split, self.corpus.given_language(split))[0],
            "references": references,
            "image_list": self.image_list(split) or [],
        }

    def given(self, split: str) -> str | dict[str, Any]:
        """The user's one file of a set, or the fields of `ParallelFiles`."""
        files = self.corpus.files_of(split)
        if files.file:
            return self.file(files.file, split)
        return self._parallel(
            self.file(files.text, split, self.corpus.source),
            [self._given_texts(split, target) for target in self._targets_of(split)],
            self.given_image_list(split),
        )

    def laid_out(self, split: str) -> dict[str, Any]:
        """Where a set goes, as the fields of `ParallelFiles`."""
        return self._parallel(
            self.texts(split, self.corpus.source)[0],
            [self.texts(split, target) for target in self._targets_of(split)],
            self.image_list(split),
        )

    def _targets_of(self, split: str) -> list[str]:
        corpus = self.corpus
        if split in (corpus.train, *corpus.held_out) or split not in corpus.all_sets:
            return list(self.targets)
        return [lang for lang in self.targets if split in corpus.sets_in(lang)]

    @staticmethod
    def _parallel(source: str, targets: list[list[str]], image_list: str | None) -> dict[str, Any]:
        """All first references come before all second ones, which the training set lacks."""
        references = [file for files in zip(*targets, strict=True) for file in files]
        return {"texts": [source, *references], "image_list": image_list}

    def given_files(self, split: str) -> list[str]:
        """Every file of text, and the image list, that the user must have for a set."""
        if split in self.corpus.held_out:
            return []
        if self.is_laid_out(split):
            return files_in(list(map(self.given, self.corpus.drawn_from(split))))
        if split in self.corpus.teachers:
            return files_in(self.text_of(split, self.corpus.given_language(split)))
        targets = self._targets_of(split)
        files = files_in([self.text_of(split, target) for target in targets])
        if self.corpus.contrastive_folder(split):
            files += [self.contrastive(split, "incorrect", target) for target in targets]
        return files

    def layout(self, split: str) -> dict[str, Any]:
        """The fields of `corpus.formats.header.FileLayout`."""
        corpus = self.corpus
        return {
            **corpus.model_dump(include={"source", "target"}),
            **corpus.files_of(split).model_dump(include={"columns", "header"}),
            "pictures": corpus.names_pictures(split),
            "is_training": split == corpus.train,
        }

    def read_file_of(self, split: str) -> "CorpusFile":
        """Read a set that comes as one file, for a plan that cannot wait for its job."""
        from groundmt.corpus.formats.header import FileLayout
        from groundmt.corpus.formats.reading import read_corpus_file

        return read_corpus_file(Path(str(self.given(split))), FileLayout(**self.layout(split)))

    def generated(self, name: str | None) -> list[str]:
        """The folder as a rule's input, if a rule makes it."""
        return [self.file(name)] if name and self.corpus.origin == "demo" else []

    def entities_files(self) -> list[str]:
        """What is read of the user's Entities, in whichever of its forms it comes."""
        top = self.location(self.corpus.entities)
        if not top or self.corpus.origin == "demo":
            return []
        parts = "Sentences", "Annotations", "annotations.zip"
        return [f"{top}/{part}" for part in parts] if Path(top).is_dir() else [top]
