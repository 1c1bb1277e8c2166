"""A table before its scores are known: its rows, its columns, and the notes that a reader needs."""

from collections.abc import Iterator, Mapping

from groundmt.settings.base import Settings
from groundmt.settings.corpus import Corpus
from groundmt.settings.recipes import Metric, PaperTable, System
from groundmt.vision.extractor import Extractor

SHUFFLES = 5


class TableRow(Settings):
    system: str
    seeds: tuple[int, ...]
    degraded: bool
    sees_pictures: bool
    tagged: bool
    external: bool = False

    def why_without(self, metric: str) -> str | None:
        """Why the metric does not apply to this row, if it does not."""
        if self.external and metric in ("shuffled_bleu", "awareness", "seconds", "tag_share"):
            return "not measured"
        if metric in ("shuffled_bleu", "awareness") and not self.sees_pictures:
            return "no picture"
        if metric == "recovery" and not self.degraded:
            return "nothing masked"
        return "no tags" if metric == "tag_share" and not self.tagged else None


class Layout(Settings):
    title: str
    source: str
    targets: tuple[str, ...]
    rows: tuple[TableRow, ...]
    sets: tuple[str, ...]
    metrics: tuple[Metric, ...]
    baseline: str | None
    published: dict[str, dict[Metric, float]]
    published_on: str
    notes: tuple[str, ...]
    quotes: PaperTable | None = None


def describe(corpus: Corpus, systems: Mapping[str, System]) -> Iterator[str]:
    """Notes on how the systems of a table were made."""
    if corpus.origin == "demo":
        yield "The demo corpus is generated from a seed. Its scores say nothing about real text."
    if corpus.missing == "drop":
        yield "Only sentences whose picture is present are used."
    if corpus.missing == "blank":
        yield "A sentence whose picture is missing is given no objects."

    for name, system in systems.items():
        if system.kind == "external":
            yield f"{name} is not from groundmt: its translations are those in {system.outputs}."
        if system.kind == "joined":
            yield (
                f"In {name}, {system.ovc} rescores the {system.rescoring.nbest} best "
                f"translations of {system.btg}."
            )
        if system.kind == "ovc" and system.network.own_fusion:
            yield f"The fusion layer of {name} is {system.network.fusion}."

    neural = {name: system for name, system in systems.items() if system.kind == "ovc"}
    sizes = {(system.network.embedding, system.network.hidden) for system in neural.values()}
    if sizes:
        widths = ", ".join(f"{embedding}/{hidden}" for embedding, hidden in sorted(sizes))
        yield f"Neural embedding/hidden width: {widths} (the OVC paper has 256/512)."
    if any(system.sees_objects for system in neural.values()):
        yield _origin_of_objects(corpus)
        if Extractor.named(corpus.detector, corpus.vision).one_per_name:
            yield "A picture has at most one object of each name."
    if names := [name for name, system in neural.items() if system.network.regions == "siglip"]:
        yield f"Their features are from {corpus.vision.siglip.model} in {', '.join(names)}."
    if corpus.pool5 and any(system.network.regions == "image" for system in neural.values()):
        files = corpus.pool5 if isinstance(corpus.pool5, str) else ", ".join(corpus.pool5.values())
        yield f"Whole-image vectors are imported from {files}."
    for residual, attended in (
        (True, "text plus objects (the residual)"),
        (False, "objects alone"),
    ):
        names = [n for n, s in neural.items() if s.sees_pictures and s.network.residual == residual]
        if names:
            yield f"The decoder attends to {attended} in {', '.join(names)}."
    if any(s.needs_relevance or s.objective.vision_weighted for s in neural.values()):
        grounding = corpus.grounding
        yield f"Word similarity is from {grounding.embedding_model}, with gamma: {grounding.gamma}."


def _origin_of_objects(corpus: Corpus) -> str:
    rcnn, owl = corpus.vision.detectron2, corpus.vision.owl
    weights = rcnn.weights or "the model zoo's weights"
    return {
        "boxes": "Objects are gold boxes, which makes their rows an upper bound.",
        "owl": (
            f"Objects are detected by {owl.model} at {owl.size} px, which is asked for up to "
            f"{owl.nouns} nouns."
        ),
        "detr": f"Objects are detected by {corpus.vision.detr_model}.",
        "detectron2": f"Objects are detected by detectron2 with {rcnn.config} and {weights}.",
        "bottom_up": "Objects are imported from bottom-up-attention files.",
    }[corpus.detector]
