"""What the plan can tell a model of its own making."""

from typing import Any

from groundmt.corpus.settings import FurtherSet
from groundmt.pipeline.plans.plan import Plan
from groundmt.storage.paths import Wildcards


def planned_provenance(plan: Plan, wildcards: Wildcards) -> dict[str, Any]:
    """The first fields of `storage.provenance.Provenance`, for the job's model."""
    corpus, system = plan.corpus, plan.system(wildcards)
    # The search is no part of a model.
    settings = {key: value for key, value in system if value is not system.traits.search}
    keys = ["tokenizer", "cleaning", "missing", *system.traits.corpus_keys, "train", "val"]
    if corpus.held_out:
        keys += ["tests", "split_off", "splitting"]
    if corpus.hold_out:
        keys.append("hold_out")
    if corpus.origin == "demo":
        keys.append("demo")
    settings |= {key: getattr(corpus, key) for key in keys}
    mixture = system.mixture()
    settings["sets"] = {
        split: FurtherSet.among(corpus.files_of(split)).model_dump(exclude_none=True)
        for split in (*(mixture.sets if mixture else [corpus.train]), corpus.val)
        if split not in corpus.held_out
    }
    if system.traits.sees_pictures:
        settings["detector"] = corpus.detector
        settings["vision"] = corpus.vision.extractor(plan.objects.source_of(system))
    name, seed = plan.name_of_system(wildcards), int(wildcards.seed)
    return {"corpus": plan.name, "system": name, "seed": seed, "settings": settings}
