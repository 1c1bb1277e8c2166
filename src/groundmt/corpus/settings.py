"""The settings that say where a corpus's files are, and how it is split and cleaned."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from groundmt.corpus.mixtures.mixture import BACKWARDS
from groundmt.settings.base import Count, Language, Name, Settings, unknown
from groundmt.settings.shared import Tokenizer

Column = Annotated[Count | str, Field(union_mode="left_to_right")]
FileOfEachSet = str | dict[Name, str]
"""A pattern with `{split}`, or each set's file by the set's name."""

Doubt = Literal["overlap", "shifted_lines", "swapped_languages", "unmatched_entities"]

DEMO_CONTRASTS = "ambiguous"
"""The one further set that the demo generates."""


class Columns(Settings):
    """The columns of a corpus's `file`, each by its name in the header or by its place, from 1."""

    source: Column
    """The source text."""
    target: Column
    """The source's translation."""
    references: tuple[Column, ...] = ()
    """Further translations, for val and the tests."""
    image: Column | None = None
    """The picture's name."""
    box: tuple[Column, Column, Column, Column] | None = None
    """The x, y, width and height in pixels, to which the picture is cropped."""


class BottomUpFiles(Settings):
    """Stored bottom-up-attention features, for `detector: bottom_up`."""

    tsv: tuple[str, ...] = ()
    """TSV files whose ids are the pictures' names, as listed or without folder and suffix."""
    numbered_tsv: FileOfEachSet | None = None
    """Each set's TSV file, whose ids count the lines of its image list from 0."""
    labels: str | None = None
    """The vocabulary of a TSV file's object ids, such as `objects_vocab.txt`."""
    attributes: str | None = None
    """The vocabulary of a TSV file's attribute ids."""
    npy: FileOfEachSet | None = None
    """Each set's `*_bta_sort.npy`: object vectors for each image list line, padded with zeros."""
    npy_labels: FileOfEachSet | None = None
    """Each set's `*_obj_list.json`, whose lines name the objects of `npy` under `obj_category`."""

    @model_validator(mode="after")
    def _check_one_form(self) -> Self:
        if sum(map(bool, (self.tsv, self.numbered_tsv, self.npy))) != 1:
            raise ValueError("give exactly one of tsv, numbered_tsv and npy")
        if (self.labels or self.attributes) if self.npy else self.npy_labels:
            raise ValueError("npy goes with npy_labels, and a TSV file with labels and attributes")
        return self


class SetFiles(Settings):
    """Where a set's files are. Paths are relative to `data`."""

    text: str = "{split}.{lang}"
    """The text files, one sentence a line. `{split}` stands for the set's name."""
    file: str | None = None
    """[One file](corpus.md#one-file) with both languages, in place of `text`."""
    columns: Columns | None = None
    header: bool | None = None
    """Whether the `file` starts with a header; needed only if that is not plain to see."""
    references: tuple[str, ...] = ()
    """Further references, as patterns like `text`. Training uses none."""
    image_list: str | None = None
    """Files that name each sentence's picture; it may hold `{split}`."""
    pictures: str | tuple[str, ...] | None = None
    """The folder of pictures, or several."""
    allow: tuple[Doubt, ...] = ()
    """[Signs of a fault](input.md#overruling-a-refusal) to accept; a corpus's are for all sets."""

    @property
    def picture_folders(self) -> tuple[str, ...]:
        """The folders of pictures, however many the config names."""
        if not self.pictures:
            return ()
        return (self.pictures,) if isinstance(self.pictures, str) else self.pictures

    @property
    def further_references(self) -> int:
        """How many translations a sentence has beside its first."""
        return len(self.columns.references if self.columns and self.file else self.references)

    def idle(self) -> dict[str, str]:
        if self.file:
            return {"text": "`file` is read in its place"}
        idle = dict.fromkeys(["columns", "header"], "there is no `file`")
        return idle if self.image_list else idle | {"pictures": "there is no `image_list`"}

    def _needs_lang(self) -> bool:
        return True

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if "{lang}" not in self.text and self._needs_lang():
            raise ValueError("text must hold {lang}; a file with both languages goes in `file`")
        if self.file and (self.references or self.image_list):
            raise ValueError("a file has one target, and its references and pictures are `columns`")
        return self


class FurtherSet(SetFiles):
    """A set beside the corpus's own: parallel like them, monolingual, or contrastive."""

    language: Language | None = None
    """The one language of a [monolingual set](building.md#monolingual-text): source or target."""
    translated_by: Name | None = None
    """The system that gives a monolingual set its other side. It may be trained backwards."""
    contrastive: str | None = None
    """A folder in [CoMMuTE's layout](building.md#contrastive-sets), in place of `text`."""

    @model_validator(mode="before")
    @classmethod
    def _find_the_contrastive_pictures(cls, given: Any) -> Any:
        if not (isinstance(given, Mapping) and isinstance(folder := given.get("contrastive"), str)):
            return given
        pictures = f"{folder}/images", str(Path(folder).parent / "images")
        return {"image_list": f"{folder}/img.order", "pictures": pictures, **given}

    def idle(self) -> dict[str, str]:
        own = {"text": "`contrastive` is read in its place"} if self.contrastive else {}
        return super().idle() | own

    def _needs_lang(self) -> bool:
        return not (self.language or self.translated_by)

    @model_validator(mode="after")
    def _check_one_sort(self) -> Self:
        if bool(self.language) != bool(self.translated_by):
            raise ValueError("a monolingual set needs both `language` and `translated_by`")
        if sum(map(bool, (self.language, self.contrastive, self.file or self.references))) > 1:
            raise ValueError(
                "`language`, `contrastive` and `file` or `references` exclude each other"
            )
        return self


class HoldOutSettings(Settings):
    """A test that is made of training pictures."""

    pictures: Count
    """How many are held out, of those that are present."""
    seed: NonNegativeInt = 1
    """Seed of the draw."""
    plus: Name | None = None
    """A set of the corpus's `text` whose sentences the test also gets, if they have a picture."""


class CorpusSettings(SetFiles):
    """A group of sets. Its own `text` or `file` serves those that are not under `sets`."""

    origin: Literal["files", "multi30k", "demo"] = "files"
    """`multi30k` is downloaded when `data` is not set; `demo` is generated."""
    source: Language
    """The source language's code."""
    target: Language
    """The target language's code."""
    tokenizer: Tokenizer = "pretokenized"
    """See [tokenisers](text.md#tokenisers). It is `raw` with a `file`, or with no `{split}`."""
    train: Name = "train"
    """The set to train on."""
    val: Name = "val"
    """The set to stop and tune on."""
    tests: Annotated[tuple[Name, ...], Field(min_length=1)] = ("test",)
    """The sets that a table scores, unless it names others."""
    sets: dict[Name, FurtherSet] = Field(default_factory=dict)
    """[Further sets](corpus.md#further-sets) by name, each with its own files."""
    split_off: tuple[Name, ...] = ()
    """Which of val and the tests are taken out of training. With no `{split}`, all are."""
    hold_out: HoldOutSettings | None = None
    """Make the test of [training pictures](corpus.md#a-test-of-training-pictures)."""
    absent_tests: dict[Language, tuple[Name, ...]] = Field(default_factory=dict)
    """For a target language, the tests that were not translated into it."""
    entities: str | None = None
    """Flickr30K Entities, as a folder or a zip file."""
    tag_lexicon: str | None = None
    """Another corpus's `entities/LANG.lexicon.parquet`, to degrade text that has no Entities."""
    bottom_up: BottomUpFiles | None = None
    pool5: FileOfEachSet | None = None
    """Each set's `.npy` file of whole-image vectors, used in place of ResNet."""
    links: str | None = None
    """Pharaoh links for the training split, used in place of our aligner; may hold `{lang}`."""
    arpa: str | None = None
    """A language model in ARPA format, used in place of ours of words; may hold `{lang}`."""
    monolingual: tuple[str, ...] = ()
    """Further target text for our language models; may hold `{lang}`."""

    @property
    def splits(self) -> list[str]:
        """The names of the training set, val and the tests."""
        return list(dict.fromkeys([self.train, self.val, *self.tests]))

    @property
    def all_sets(self) -> list[str]:
        """The names of the training set, val and the tests, and then of the further sets."""
        return list(dict.fromkeys([*self.splits, *self.sets]))

    @property
    def held_out(self) -> list[str]:
        """The sets that are taken out of the training files."""
        if "{split}" in (self.file or self.text):
            return list(dict.fromkeys(self.split_off))
        return [split for split in self.splits[1:] if split not in self.sets]

    def drawn_from(self, split: str) -> list[str]:
        """The user's sets from which a set takes its sentences."""
        if self.hold_out and split in self.tests:
            return list(filter(None, [self.train, self.hold_out.plus]))
        return [self.train if split in self.held_out else split]

    @property
    def teachers(self) -> dict[str, str]:
        """For each monolingual set, the system that translates it."""
        return {
            name: files.translated_by + ("" if files.language == self.source else BACKWARDS)
            for name, files in self.sets.items()
            if files.translated_by
        }

    def given_language(self, split: str) -> str:
        """The language that a set surely comes in: the source, or a monolingual set's own."""
        return (self.sets[split].language if split in self.sets else None) or self.source

    def contrastive_folder(self, split: str) -> str | None:
        """The folder of a contrastive set."""
        return self.sets[split].contrastive if split in self.sets else None

    def is_users(self, split: str) -> bool:
        """Whether a set is a further one, whose files are never downloaded or generated."""
        return split in self.sets and (self.origin, split) != ("demo", DEMO_CONTRASTS)

    def files_of(self, split: str) -> SetFiles:
        """The user's files that hold a set. Pictures with no folder of their own are in ours."""
        own = self.sets.get(self.train if split in self.held_out else split)
        if own and not own.pictures and (own.image_list or (own.columns and own.columns.image)):
            return own.model_copy(update={"pictures": self.pictures})
        return own or self

    def allowed_in(self, split: str) -> list[Doubt]:
        """The signs of a fault that the user has accepted in a set."""
        return sorted({*self.allow, *self.files_of(split).allow})

    def names_pictures(self, split: str) -> bool:
        """Whether each sentence of a set comes with the name of a picture."""
        files = self.files_of(split)
        return bool((files.pictures or self.bottom_up) if files.file else files.image_list)

    def sets_in(self, lang: str) -> list[str]:
        """The sets that exist in a language. A further set's `file` has only the corpus's two."""
        absent = set(self.absent_tests.get(lang, ()))
        if lang not in (self.source, self.target):
            absent.update(n for n, files in self.sets.items() if files.file or files.contrastive)
        if lang != self.source:
            absent.update(n for n in self.sets if self.given_language(n) not in (self.source, lang))
        return [split for split in self.all_sets if split not in absent]

    def idle(self) -> dict[str, str]:
        idle = super().idle()
        if self.sets:  # They may use the folder.
            idle.pop("pictures", None)
        return idle

    @model_validator(mode="before")
    @classmethod
    def _take_unprepared_text_as_raw(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        prepared = not given.get("file") and "{split}" in str(given.get("text", "{split}"))
        return given if prepared else {"tokenizer": "raw", **given}

    @model_validator(mode="after")
    def _check_splits(self) -> Self:
        if self.train in (self.val, *self.tests):
            raise ValueError("the training split cannot also be val or a test")
        if misused := [split for split in self.splits if split in self.teachers]:
            raise ValueError(
                f"the monolingual set '{misused[0]}' can be used only through `train_on`"
            )
        for split in self.split_off:
            if split not in self.splits[1:]:
                raise ValueError(unknown("val or test split", split, self.splits[1:]))
            if split in self.sets:
                raise ValueError(f"'{split}' has files under `sets`, so it cannot be in split_off")
        if (self.bottom_up or self.pool5) and not self.names_pictures(self.train):
            raise ValueError("imported features need an image_list")
        objects_by_line = self.bottom_up and not self.bottom_up.tsv
        if (self.held_out or self.hold_out) and (self.pool5 or self.links or objects_by_line):
            raise ValueError(
                "pool5, links, npy and numbered_tsv go by line, so no split can be split off"
            )
        return self

    @model_validator(mode="after")
    def _check_hold_out(self) -> Self:
        if not self.hold_out:
            return self
        if not (self.image_list and self.pictures):
            raise ValueError("hold_out needs `text` with an `image_list` and `pictures`")
        if len(self.tests) > 1 or self.val in self.tests or self.hold_out.plus in self.splits:
            raise ValueError("hold_out makes the one set of `tests`, which needs a name of its own")
        if self.held_out or self.sets.keys() & {*self.splits, self.hold_out.plus}:
            raise ValueError("hold_out reads all its sets from `text`, which must hold {split}")
        return self


class DemoSettings(Settings):
    """The generated demo corpus."""

    seed: NonNegativeInt = 1
    """Seed of the scenes and their captions."""
    train_scenes: Annotated[Count, Field(le=10_000)] = 300
    """Training pictures, with five captions each. With many more, no new caption would be left."""
    test_scenes: Annotated[Count, Field(le=1000)] = 40
    """Pictures in val, and again in test."""


class SplittingSettings(Settings):
    """How val and the tests are split off, for a corpus that has none."""

    seed: NonNegativeInt = 1
    """Seed of the draw."""
    size: Count | None = None
    """The most sentences in each; else a tenth of the corpus, up to 1,000."""

    def size_for(self, sentences: int) -> int:
        """How many sentences are split off for each set, out of so many."""
        return self.size or min(1000, max(1, sentences // 10))


class CleaningSettings(Settings):
    """Which training pairs are dropped. Val and test sentences are all kept."""

    max_words: Annotated[int, Field(ge=1, le=1000)] = 100
    """The longest side allowed."""
    max_ratio: Annotated[float, Field(ge=1)] = 9.0
    """How many times longer than the other one side may be."""
