"""A model folder as users meet it: text and pictures in, text out."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path

from groundmt.corpus.degradation.masker import Masker
from groundmt.corpus.degradation.masking import degrade as degrade_tokens
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.tokens import with_typed_masks
from groundmt.runtime import InputError
from groundmt.storage import model_folder
from groundmt.storage.files import require_equal_lengths
from groundmt.storage.schemas.text import MASK_LEXICON
from groundmt.systems.opened import TranslationSystem
from groundmt.systems.whole_lines import WholeLines
from groundmt.vision.scenes import DetectedScenes, SceneSource, stored_scenes

File = str | PathLike[str]


class Translator:
    """What `groundmt.load` returns: an opened system, with the handling of text around it."""

    def __init__(self, system: TranslationSystem, trust_code: bool, protect: bool = True) -> None:
        self.system, self._trust_code = system, trust_code
        self.lines = WholeLines(system, protect)
        self.source = TextProcessor.of(system.card, "source")
        self.target = TextProcessor.of(system.card, "target")

    def translate(
        self,
        sentences: Iterable[str],
        images: Iterable[File | None] | None = None,
        *,
        features: File | None = None,
        degrade: bool = False,
        tags: bool = False,
    ) -> list[str]:
        """One translation for each sentence.

        `images` has each sentence's picture file, or None. `features` names stored objects to use
        in place of the detector. `degrade` masks the words that can be seen, as in training, and
        `tags` reads "<people>" and the like as such masks.
        """
        if isinstance(sentences, str) or isinstance(images, str):
            raise InputError("Pass lists of sentences and of images, even of one.")
        tokens = self.read(sentences, "sentences", degrade=degrade, tags=tags)
        names = None if images is None else [fspath(image or "") for image in images]
        scenes = self.scenes(names, Path(), Path(features) if features else None)
        if scenes is not None:
            require_equal_lengths({"sentences": tokens, "images": scenes})
        found = self.lines.translate(tokens, scenes[:] if scenes else None)
        return [self.target.write(best.tokens) for best, *_ in found]

    def read(
        self, lines: Iterable[str], name: str, first_line: int = 1, *, degrade: bool, tags: bool
    ) -> list[list[str]]:
        """Tokenise lines of source text, and mask them if that is asked for."""
        sentences = list(self.source.read(lines, name, first_line))
        if tags:
            sentences = list(map(with_typed_masks, sentences))
        if not degrade:
            return sentences
        if not (settings := self.system.card.degradation):
            raise InputError(
                "This model holds no masker. Type the masks yourself, and pass --tags in place of "
                "--degrade."
            )
        found = zip(sentences, self._masker.guess(sentences), strict=True)
        return [degrade_tokens(tokens, categories, settings) for tokens, categories in found]

    def scenes(
        self, images: Sequence[str] | None, folder: Path, features: Path | None
    ) -> SceneSource | None:
        """Each sentence's scene, or None for a model that looks at no picture.

        The names in `images` are relative to `folder`.
        """
        extractor = self.system.extractor
        if not extractor:
            if images is not None or features:
                raise InputError(
                    "This model looks at no picture: leave out --images and --features."
                )
            return None
        if features:
            return stored_scenes(extractor, images, features)
        if images is None:
            raise InputError("This model looks at pictures: pass --images or --features.")
        return DetectedScenes(extractor, images, folder, self.system.device)

    @cached_property
    def _masker(self) -> Masker:
        lexicon = self.system.folder / model_folder.LEXICON_FILE
        if (pipeline := MASK_LEXICON.about(lexicon).get("spacy_model")) and not self._trust_code:
            raise model_folder.untrusted(f"the spaCy pipeline '{pipeline}'")
        return Masker.read(lexicon)
