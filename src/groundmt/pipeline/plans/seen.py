"""Which text a system learns from, beyond the corpus's own training set and val."""

from dataclasses import dataclass

from groundmt.pipeline.plans.plan import Plan
from groundmt.storage.paths import Inputs, Wildcards, existing, files_in, fill


@dataclass(frozen=True)
class SeenPlan:
    """Answers the rules' questions about seen sentences."""

    plan: Plan

    def inputs(self, wildcards: Wildcards) -> Inputs:
        """The text that all systems may learn from, which the job's set is compared with."""
        plan, corpus, target = self.plan, self.plan.corpus, wildcards.target
        val_pairs = plan.paths.pairs.format(target=target, split=corpus.val)
        return {
            "val_pairs": [] if wildcards.split == corpus.val else val_pairs,
            "monolingual": [plan.locations.training_file(f, target) for f in corpus.monolingual],
        }

    def further_text(self, name: str, target: str) -> dict[str, list[str]]:
        """The further text of a system and of all that it needs, as known before training."""
        corpus, paths = self.plan.corpus, self.plan.paths
        systems = self.plan.config.systems_behind([name]).values()
        mixtures = filter(None, (system.mixture() for system in systems))
        sets = sorted({split for mixture in mixtures for split in mixture.sets} - {corpus.train})
        has_filler = any(system.fills_masks for system in systems)
        has_captions = has_filler and corpus.filler.further_captions and corpus.entities
        named = (path for system in systems if system.has_model for path in system.named_paths())
        return {
            "sets": [
                paths.pairs.format(target=target, split=s) for s in sets if s not in corpus.teachers
            ],
            "monolingual_sets": [
                paths.sentences.format(split=s, lang=corpus.given_language(s))
                for s in sets
                if s in corpus.teachers
            ],
            "captions": [paths.of_training(paths.captions)] if has_captions else [],
            "models": files_in([_folders(fill(pattern, target=target)) for pattern in named]),
        }

    def knows_all_text(self, name: str) -> bool:
        """Whether we know all that a system has learned from, if its model folders do."""
        systems = self.plan.config.systems_behind([name]).values()
        if self.plan.corpus.arpa and any("arpa" in each.traits.corpus_keys for each in systems):
            return False
        return all(system.has_model and not system.traits.pretrained for system in systems)

    def has_more_than_all(self, name: str, target: str) -> bool:
        """Whether a system may have learned from more than all systems have."""
        return any(self.further_text(name, target).values()) or not self.knows_all_text(name)


def _folders(pattern: str) -> list[str]:
    """The folders of all seeds."""
    return existing(pattern) if "{seed}" in pattern else [pattern]
