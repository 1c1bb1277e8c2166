"""The metric `tag_share`."""

from groundmt.btg.settings import PruningSettings
from groundmt.evaluation.metrics.base import Measurement, Metric, Scored
from groundmt.runtime import tracked
from groundmt.storage.paths import Inputs, Paths
from groundmt.systems.base import SystemSettings


class BoundaryShare(Metric):
    """How many of the phrase pairs that a system uses hold a sentence boundary."""

    headings = ("Phrases with a tag (%)",)
    needs_model = decodes = True

    def inputs(self, paths: Paths, system: SystemSettings) -> Inputs:
        """The model and its source, since the translations do not show their phrases."""
        return {"model": paths.model, "degraded": paths.degraded if system.degraded else []}

    def measure(self, scored: Scored) -> Measurement:
        """Derive each sentence again, and count the leaves of the trees."""
        from groundmt.btg.decoding.trace import boundary_share
        from groundmt.btg.model import BtgModel
        from groundmt.corpus.lines.sentences import SourceSentences

        model, pruning = BtgModel.load(scored.files["model"]), PruningSettings.parse(scored.search)
        split = SourceSentences(model.card).of
        sentences = [sentence for pair in scored.pairs for sentence in split(pair.source)]
        trees = (model.derive(sentence, pruning) for sentence in tracked(sentences, "Deriving"))
        return Measurement(boundary_share(part for tree in trees for part in tree))

    @classmethod
    def why_not(cls, system: SystemSettings) -> str | None:
        grammar = system.traits.grammar
        return super().why_not(system) or (None if grammar and grammar.boundary_tags else "no tags")
