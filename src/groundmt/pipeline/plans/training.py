"""What a system is trained on: the corpus's own set, a mixture of sets, or translated text."""

from dataclasses import dataclass

from groundmt.corpus.mixtures.mixture import Mixture
from groundmt.corpus.settings import CleaningSettings
from groundmt.pipeline.plans.plan import Plan
from groundmt.storage.paths import Inputs, Paths, Wildcards, fill, filled, in_path
from groundmt.vision.detectors.views import VIEWS


@dataclass(frozen=True)
class TrainingPlan:
    """Answers the rules' questions about training data."""

    plan: Plan

    def paths(self, wildcards: Wildcards) -> Paths:
        """The paths as the job's system sees them."""
        return self.plan.paths_of(self.plan.system(wildcards))

    def inputs(self, wildcards: Wildcards) -> Inputs:
        """What the job's system is given of its training sets."""
        return self.plan.source_inputs(wildcards, self.paths(wildcards).train)

    def val_inputs(self, wildcards: Wildcards, prefix: str = "") -> Inputs:
        """What the job's system is given of val."""
        return self.plan.source_inputs(wildcards, self.paths(wildcards).val, prefix)

    def pairs(self, wildcards: Wildcards) -> str:
        """The standard pairs that the job's system is trained on."""
        return fill(self.paths(wildcards).training_pairs, **wildcards)

    def further_captions(self, split: str) -> str | None:
        """Where Entities lies, if a filler is to have the other captions of a set's pictures."""
        plan = self.plan
        is_wanted = plan.corpus.filler.further_captions and plan.mentions_of(split)
        return plan.locations.location(plan.corpus.entities) if is_wanted else None

    def filler_inputs(self, wildcards: Wildcards) -> Inputs:
        """Which training captions have a picture and, if the job's filler looks, what it shows."""
        corpus, paths, objects = self.plan.corpus, self.plan.paths, self.plan.objects
        may_lack_some = corpus.missing == "blank" and corpus.names_pictures(corpus.train)
        inputs: Inputs = {"manifest": paths.of_training(paths.manifest) if may_lack_some else []}
        if wildcards.sight == "picture":
            inputs["prompted"] = paths.prompted_words
            inputs["objects"] = objects.shards(VIEWS, corpus.train)
            inputs["val_objects"] = objects.shards(VIEWS, corpus.val)
        return inputs

    def btg_inputs(self, wildcards: Wildcards) -> Inputs:
        """The pairs that phrases are extracted from, standard or degraded, and their links."""
        paths = self._paths_of_btg(wildcards)
        is_degraded = wildcards.btg.endswith("degraded")
        pairs = paths.degraded_pairs if is_degraded else paths.training_pairs
        return filled({"pairs": pairs, "links": paths.links}, wildcards)

    def packing_inputs(self, wildcards: Wildcards) -> Inputs:
        """The standard pairs behind the job's phrases, and their language models."""
        paths = self._paths_of_btg(wildcards)
        ngrams = self.plan.paths.ngrams if self.plan.corpus.arpa else paths.ngrams
        classes = {"word_classes": paths.word_classes, "class_ngrams": paths.class_ngrams}
        return filled({"pairs": paths.training_pairs, "ngrams": ngrams, **classes}, wildcards)

    def _paths_of_btg(self, wildcards: Wildcards) -> Paths:
        mixture = wildcards.btg.rpartition("/")[0]
        return self.plan.paths.of_mixture(mixture) if mixture else self.plan.paths

    def mixture(self, wildcards: Wildcards) -> Mixture:
        """The mixture that stands in the place of the job's set."""
        return self.plan.mixtures[wildcards.split]

    def cleaning(self, wildcards: Wildcards) -> CleaningSettings | None:
        """How the job's mixture is cleaned. That of val, which is only turned round, is not."""
        corpus = self.plan.corpus
        return None if corpus.val in self.mixture(wildcards).sets else corpus.cleaning

    def parts(self, pattern: str, wildcards: Wildcards) -> list[str]:
        """The file that each set of the job's mixture has under a pattern."""
        sets = self.mixture(wildcards).sets
        if pattern == self.plan.paths.relevance:
            sets = tuple(filter(self.plan.corpus.names_pictures, sets))
        return [fill(pattern, **{**wildcards, "split": split}) for split in sets]

    def further_target_text(self, wildcards: Wildcards) -> list[str]:
        """The corpus's `monolingual` files, for a language model of its own direction."""
        if wildcards.get("split") and self.mixture(wildcards).backwards:
            return []
        files = self.plan.corpus.monolingual
        return [self.plan.locations.training_file(file, wildcards.target) for file in files]

    def monolingual_of_system(self, wildcards: Wildcards) -> list[str]:
        """The corpus's `monolingual` files, if the job's system has learned from them."""
        mixture = self.plan.system(wildcards).mixture()
        return [] if mixture and mixture.backwards else self.further_target_text(wildcards)

    def translated_sets(self, backwards: bool) -> list[str]:
        """The monolingual sets that are translated in one direction."""
        corpus = self.plan.corpus
        return [
            s for s in corpus.teachers if (corpus.given_language(s) != corpus.source) == backwards
        ]

    def teacher(self, wildcards: Wildcards) -> str:
        """The system that translates the job's monolingual set."""
        return self.plan.corpus.teachers[wildcards.split]

    def teacher_inputs(self, wildcards: Wildcards) -> Inputs:
        """The job's monolingual set, and the model that translates it, which has the first seed."""
        plan, corpus, paths = self.plan, self.plan.corpus, self.plan.paths
        split, name = wildcards.split, self.teacher(wildcards)
        given, system = corpus.given_language(split), plan.systems[name]
        target = wildcards.lang if given == corpus.source else given
        inputs: Inputs = {
            "model": paths.model.format(
                target=target, system=in_path(name), seed=min(corpus.seeds)
            ),
            "given": paths.sentences.format(split=split, lang=given),
            "given_text": plan.locations.texts(split, given)[0],
            "of_training": paths.sentences.format(split=corpus.train, lang=wildcards.lang),
            "watched": plan.embedder_of(system),
        }
        if system.traits.sees_pictures and corpus.names_pictures(split):
            inputs["objects"] = plan.objects.shards(plan.objects.source_of(system), split)
        return inputs
