"""The settings that say where a corpus's files are, and how it is split and cleaned."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from groundmt.settings.base import Count, Language, Name, Settings, unknown
from groundmt.settings.shared import Tokenizer

Column = Annotated[Count | str, Field(union_mode="left_to_right")]
FileOfEachSet = str | dict[Name, str]
"""A pattern with `{split}`, or each set's file by the set's name."""


class Columns(Settings):
    """The columns of a corpus's `file`, each by its name in the header or by its place, from 1."""

    source: Column
    """The source text."""
    target: Column
    """Its translation."""
    references: tuple[Column, ...] = ()
    """Further translations, for val and the tests."""
    image: Column | None = None
    """The picture's name."""
    box: tuple[Column, Column, Column, Column] | None = None
    """The x, y, width and height in pixels, to which the picture is cropped."""


class BottomUpFiles(Settings):
    """Stored bottom-up-attention features, for `detector: bottom_up`."""

    tsv: tuple[str, ...] = ()
    """TSV files whose ids are the pictures' names."""
    numbered_tsv: FileOfEachSet | None = None
    """Each set's TSV file, whose ids count the lines of its image list from 0."""
    labels: str | None = None
    """The vocabulary of a TSV file's object ids, such as `objects_vocab.txt`."""
    attributes: str | None = None
    """The vocabulary of its attribute ids."""
    npy: FileOfEachSet | None = None
    """Each set's `*_bta_sort.npy`, as the OVC paper's authors store their features."""
    npy_labels: FileOfEachSet | None = None
    """Each set's `*_obj_list.json`, which names the objects of that array."""

    @model_validator(mode="after")
    def _check_one_form(self) -> Self:
        if sum(map(bool, (self.tsv, self.numbered_tsv, self.npy))) != 1:
            raise ValueError("give exactly one of tsv, numbered_tsv and npy")
        if (self.labels or self.attributes) if self.npy else self.npy_labels:
            raise ValueError("npy goes with npy_labels, and a TSV file with labels and attributes")
        return self


class CorpusSettings(Settings):
    """Where a corpus's files are. Paths are relative to `data`."""

    origin: Literal["files", "multi30k", "demo"] = "files"
    """`multi30k` is downloaded when `data` is not set; `demo` is generated."""
    source: Language
    """The source language's code."""
    target: Language
    """The target language's code."""
    text: str = "{split}.{lang}"
    """The text files, one sentence a line. Without `{split}`, val and the tests are split off."""
    file: str | None = None
    """A TSV or CSV file, in place of `text`; it may hold `{split}`."""
    columns: Columns | None = None
    header: bool | None = None
    """Whether the `file` starts with a header; needed only if that is not plain to see."""
    references: tuple[str, ...] = ()
    """Further references for val and the tests, as patterns like `text`."""
    tokenizer: Tokenizer = "pretokenized"
    """See [tokenisers](corpus.md#tokenisers). It is `raw` with a `file`, or with no `{split}`."""
    train: Name = "train"
    """The split to train on."""
    val: Name = "val"
    """The split to stop and tune on."""
    tests: Annotated[tuple[Name, ...], Field(min_length=1)] = ("test",)
    """The splits to report."""
    split_off: tuple[Name, ...] = ()
    """Those of val and the tests that have no files, and are taken out of the training split."""
    absent_tests: dict[Language, tuple[Name, ...]] = Field(default_factory=dict)
    """For a target language, the tests that were not translated into it."""
    image_list: str | None = None
    """Files that name each sentence's picture, as a pattern with `{split}`."""
    pictures: str | tuple[str, ...] | None = None
    """The folder of pictures, or several."""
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
    """A language model in ARPA format, used in place of ours; may hold `{lang}`."""
    monolingual: tuple[str, ...] = ()
    """Further target text for the language model; may hold `{lang}`."""

    @property
    def splits(self) -> list[str]:
        """The names of all sets, with the training set first."""
        return list(dict.fromkeys([self.train, self.val, *self.tests]))

    @property
    def held_out(self) -> list[str]:
        """The splits that are taken out of the training files."""
        return list(self.split_off) if "{split}" in (self.file or self.text) else self.splits[1:]

    @property
    def picture_folders(self) -> tuple[str, ...]:
        """The folders of pictures, however many the config names."""
        if not self.pictures:
            return ()
        return (self.pictures,) if isinstance(self.pictures, str) else self.pictures

    @property
    def names_pictures(self) -> bool:
        """Whether each sentence comes with the name of a picture."""
        if self.file:
            return bool(self.pictures or self.bottom_up)
        return bool(self.image_list)

    def splits_in(self, lang: str) -> list[str]:
        """The sets that were translated into a language."""
        return [split for split in self.splits if split not in self.absent_tests.get(lang, ())]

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
        if "{lang}" not in self.text:
            raise ValueError("text must hold {lang}; a TSV or CSV file goes in `file`")
        for split in self.split_off:
            if split not in self.splits[1:]:
                raise ValueError(unknown("val or test split", split, self.splits[1:]))
        if self.file and (self.references or self.image_list):
            raise ValueError("a file has one target, and its references and pictures are `columns`")
        if (self.bottom_up or self.pool5) and not self.names_pictures:
            raise ValueError("imported features need an image_list")
        objects_by_line = self.bottom_up and not self.bottom_up.tsv
        if self.held_out and (self.pool5 or self.links or objects_by_line):
            raise ValueError(
                "pool5, links, npy and numbered_tsv go by line, so no split can be split off"
            )
        return self


class DemoSettings(Settings):
    """The generated demo corpus."""

    seed: NonNegativeInt = 1
    """Seed of the scenes and their captions."""
    train_scenes: Count = 300
    """Training pictures, with five captions each."""
    test_scenes: Count = 40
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
