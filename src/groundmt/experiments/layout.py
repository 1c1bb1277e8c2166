"""A table before its scores are known: its rows, its columns, and the notes that a reader needs."""

from collections.abc import Iterator, Mapping

from groundmt.settings.base import Settings
from groundmt.settings.config import Corpus, Metric, System

SHUFFLES = 5


class TableRow(Settings):
    system: str
    seeds: tuple[int, ...]
    degraded: bool
    sees_pictures: bool
    tagged: bool

    def why_without(self, metric: str) -> str | None:
        """Why the metric does not apply to this row, if it does not."""
        if metric == "shuffled_bleu" and not self.sees_pictures:
            return "no picture"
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


def describe(corpus: Corpus, systems: Mapping[str, System]) -> Iterator[str]:
    """Notes on how the systems of a table were made."""
    if corpus.origin == "demo":
        yield "The demo corpus is generated from a seed. Its scores say nothing about real text."
    if corpus.missing == "drop":
        yield "Only sentences whose picture is present are used."
    if corpus.missing == "blank":
        yield "A sentence whose picture is missing is given no objects."

    neural = {name: system for name, system in systems.items() if system.kind == "ovc"}
    sizes = {(system.network.embedding, system.network.hidden) for system in neural.values()}
    if sizes:
        widths = ", ".join(f"{embedding}/{hidden}" for embedding, hidden in sorted(sizes))
        yield f"Neural embedding/hidden width: {widths} (the OVC paper has 256/512)."
    if any(system.network.regions == "objects" for system in neural.values()):
        yield (
            "Objects are gold boxes, which makes their rows an upper bound."
            if corpus.detector == "boxes"
            else f"Objects are detected by {corpus.vision.detr_model}."
        )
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
