"""The example browser's data, as the page's scripts read it."""

import io
import unicodedata
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import Any

from sacrebleu.metrics.chrf import CHRF

from groundmt.btg.decoding.trace import Leaf
from groundmt.btg.model import BtgModel
from groundmt.btg.settings import PruningSettings
from groundmt.corpus.lines.sentences import SourceSentences
from groundmt.corpus.pairs import languages_of, read_given_pairs
from groundmt.corpus.pictures.files import open_picture
from groundmt.corpus.pictures.folders import PictureFolders
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.tokens import is_mask, plain_word
from groundmt.grounding.threshold import overlaps_any
from groundmt.grounding.vectors import WordVectors
from groundmt.grounding.weights import target_vision_similarity, word_weights
from groundmt.reporting.report.contents import ReportContents, ShownSystem
from groundmt.runtime import tracked
from groundmt.storage.schemas.grounding import FREQUENCIES, RELEVANCE
from groundmt.storage.schemas.pictures import PICTURES
from groundmt.storage.schemas.results import ATTENTION, OUTPUTS
from groundmt.storage.schemas.text import DEGRADED, MENTIONS, PAIRS, Pair

Json = dict[str, Any]

_PHOTO_BYTES = 7_000_000
"""The budget for all photos together, before base64 makes them a third larger."""
_PHOTO_SIDES = 480, 400, 320, 256, 192, 128


def browser_data(contents: ReportContents) -> Json:
    """The examples with each system's translations, and their photos."""
    pairs = PAIRS.read(contents.pairs)[: contents.examples]
    examples: list[Json] = [
        {"id": p.id, "image": p.image, "source": _words(p.source), "target": _words(p.target)}
        for p in pairs
    ]
    _add_grounding(examples, pairs, contents)
    outputs = zip(*(_outputs(system, pairs, contents) for system in contents.systems), strict=True)
    for example, its_outputs in zip(examples, outputs, strict=True):
        example["outputs"] = its_outputs
    languages = languages_of(contents.pairs)
    return {
        "writing": {
            "source": _writing(languages.source, (pair.source for pair in pairs)),
            "target": _writing(languages.target, (pair.target for pair in pairs)),
        },
        "systems": [
            s.model_dump(include={"name", "degraded", "sees_pictures"}) for s in contents.systems
        ],
        "examples": examples,
        "photos": _photos({pair.image for pair in pairs}, contents),
    }


def _writing(language: str, sentences: Iterable[list[str]]) -> dict[str, str]:
    """A side's HTML `lang` and `dir`, from all its words, since a first word may mislead."""
    kinds = Counter(unicodedata.bidirectional(word[0]) for words in sentences for word in words)
    return {"lang": language, "dir": "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"}


def _words(tokens: list[str]) -> list[str]:
    return [token if is_mask(token) else plain_word(token) for token in tokens]


def _add_grounding(examples: list[Json], pairs: list[Pair], contents: ReportContents) -> None:
    rows = DEGRADED.read(contents.degraded) if contents.degraded else []
    degraded = {row.id: row for row in rows}
    relevance = dict(RELEVANCE.read(contents.relevance)) if contents.relevance else {}
    for example, pair in zip(examples, pairs, strict=True):
        example["degraded"] = _words(degraded[pair.id].tokens) if degraded else None
        example["relevant"] = relevance.get(pair.id)
    if not contents.word_tables:
        return
    source, target = map(WordVectors.read, contents.word_tables[:2])
    frequency = dict(FREQUENCIES.read(contents.word_tables[2]))
    for example, pair in zip(examples, pairs, strict=True):
        vision_words = list(compress(pair.source, degraded[pair.id].masked))
        tvs = target_vision_similarity(target[pair.target], source[vision_words])
        # A word unseen in training counts once, as it would if this pair were in training.
        q = word_weights(tvs, [frequency.get(word, 1) for word in pair.target])
        example["q"] = q.round(3).tolist()


def _outputs(system: ShownSystem, pairs: list[Pair], contents: ReportContents) -> list[Json]:
    texts = {row.id: row.text for row in OUTPUTS.read(system.outputs)}
    write, chrf = TextProcessor.of(languages_of(contents.pairs), "target").write, CHRF()
    outputs: list[Json] = []
    for pair in pairs:
        references = list(map(write, pair.references))
        score = chrf.sentence_score(texts[pair.id], references).score
        outputs.append({"text": texts[pair.id], "chrf": round(score, 1)})
    if system.attention:
        attended = {row.id: row for row in ATTENTION.read(system.attention)}
        mentions = MENTIONS.read(contents.mentions) if contents.mentions else []
        gold = {row.id: row.boxes for row in mentions}
        for output, pair in zip(outputs, pairs, strict=True):
            _, output["labels"], boxes, weights = attended[pair.id]
            output["boxes"], output["attention"] = _percentages(boxes), _percentages(weights)
            if pair.id in gold:
                output["gold"] = overlaps_any(boxes, gold[pair.id]).tolist()
    if system.btg:
        model, degraded = BtgModel.load(system.btg), contents.degraded if system.degraded else None
        given = read_given_pairs(contents.pairs, degraded)
        pruning, sentences = PruningSettings.parse(system.search), SourceSentences(model.card)
        for output, pair in zip(tracked(outputs, "Deriving"), given, strict=False):
            output["derivation"] = [
                [_words([*part.source]), _words([*part.target])] if isinstance(part, Leaf) else part
                for sentence in sentences.of(pair.source)
                for part in model.derive(sentence, pruning)
            ]
    return outputs


def _percentages(rows: list[list[float]]) -> list[list[int]]:
    return [[round(100 * value) for value in row] for row in rows]


def _photos(images: set[str | None], contents: ReportContents) -> dict[str, str]:
    rows = PICTURES.read(contents.manifest) if contents.manifest else []
    files = {row.image: row.file for row in rows if row.file and row.image in images}
    folders = PictureFolders(contents.picture_folders)
    return {
        image: _data_address(folders.path_of(files[image]), _PHOTO_BYTES // len(files))
        for image in tracked(list(files), "Reducing photos")
    }


def _data_address(file: Path, budget: int) -> str:
    photo = open_picture(file)
    for side in _PHOTO_SIDES:
        photo.thumbnail((side, side))
        photo.save(encoded := io.BytesIO(), "WEBP", quality=75)
        if encoded.tell() <= budget:
            break
    return f"data:image/webp;base64,{b64encode(encoded.getvalue()).decode()}"
