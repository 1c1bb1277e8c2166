from groundmt.evaluation.metrics import METRICS
from groundmt.pipeline.plans.seen import SeenPlan

seen_plan = SeenPlan(plan)
of_scored_set = {
    "is_allowed": lambda w: "overlap" in corpus.allowed_in(w.split),
    "is_contrastive": lambda w: bool(corpus.contrastive_folder(w.split)),
}


rule find_seen:
    """Find the sentences of a scored set that any system may have learned from."""
    input:
        unpack(seen_plan.inputs),
        pairs=paths.pairs,
        training_pairs=paths.training_pairs,
    output:
        seen=paths.seen,
    log:
        paths.log(paths.seen),
    priority: 2
    conda:
        "../envs/text.yaml"
    resources:
        **needs("pairing"),
    params:
        **stage("evaluation.seen:find_seen", revision=1, work="check", **of_scored_set),
    shell:
        RUN


rule find_seen_by_system:
    """Find the further ones that one system has learned from."""
    input:
        unpack(lambda w: seen_plan.further_text(plan.name_of_system(w), w.target)),
        pairs=paths.pairs,
        seen_by_all=paths.seen,
    output:
        seen=paths.seen_by_system,
    log:
        paths.log(paths.seen_by_system),
    priority: 2
    conda:
        "../envs/text.yaml"
    resources:
        **needs("pairing"),
    params:
        **stage(
            "evaluation.seen:find_seen_by_system",
            revision=1,
            work="check",
            system=plan.name_of_system,
            is_val=lambda w: w.split == corpus.val,
            is_known=lambda w: seen_plan.knows_all_text(plan.name_of_system(w)),
            **of_scored_set,
        ),
    shell:
        RUN


rule translate:
    """Translate one set, with its own pictures or with shuffled ones."""
    input:
        unpack(plan.source_inputs),
        model=paths.model,
        raw_source=plan.raw_source,
        watched=plan.embedder_of_system,
    output:
        outputs=paths.outputs,
        text=paths.output_text,
    log:
        paths.log(paths.outputs),
    wildcard_constraints:
        system=plan.systems_of_kind(*(name for name in KINDS if KINDS[name].has_model)),
    conda:
        lambda w: torch_env if plan.runs_network(w) else "../envs/text.yaml"
    resources:
        **needs(lambda w: sort_of_search(plan.system(w)), plan.runs_network),
    params:
        **stage(
            "evaluation.runs:translate_split",
            revision=3,
            split=lambda w: w.split,
            shuffled=lambda w: w.pictures == "shuffled",
            protect=corpus.protect,
            search=lambda w: plan.system(w).traits.search,
        ),
    shell:
        RUN


rule import_outputs:
    """Take another toolkit's translations of one set."""
    input:
        unpack(plan.system_inputs),
        source=lambda w: plan.locations.texts(w.split, corpus.source)[0],
        pairs=paths.pairs,
    output:
        outputs=paths.outputs,
        text=paths.output_text,
    log:
        paths.log(paths.outputs),
    wildcard_constraints:
        system=plan.systems_of_kind("external"),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "evaluation.runs:import_outputs",
            revision=1,
            work="check",
            allowed=lambda w: corpus.allowed_in(w.split),
        ),
    shell:
        RUN


rule contrast:
    """Score the correct and the incorrect translations of a contrastive set."""
    input:
        unpack(plan.source_inputs),
        model=paths.model,
        raw_source=plan.raw_source,
        correct=lambda w: plan.locations.contrastive(w.split, "correct", w.target),
        incorrect=lambda w: plan.locations.contrastive(w.split, "incorrect", w.target),
        watched=plan.embedder_of_system,
    output:
        contrasts=paths.contrasts,
    log:
        paths.log(paths.contrasts),
    conda:
        torch_env
    resources:
        **needs("decoding", network=True),
    params:
        **stage("evaluation.contrasts:score_contrasts", revision=1),
    shell:
        RUN


rule find_masked_words:
    """Find the reference words that translate masked source words."""
    input:
        training_pairs=paths.training_pairs,
        pairs=paths.pairs,
        degraded=paths.degraded,
    output:
        masked_words=paths.masked_words,
    log:
        paths.log(paths.masked_words),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("counting"),
    params:
        **stage("evaluation.masked_words:find_masked_words", revision=2, settings=corpus.alignment),
    shell:
        RUN


rule score:
    """Take one measure of one system on one set."""
    input:
        unpack(plan.metric_inputs),
        pairs=paths.pairs,
        seen=paths.seen,
    output:
        scores=paths.scores,
    log:
        paths.log(paths.scores),
    wildcard_constraints:
        metric=plan.metrics(decodes=False),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "evaluation.scoring:score_system",
            revision=4,
            outside_conda=lambda w: w.metric not in METRICS,
            cell=plan.cell,
            settings=plan.metric,
            search=lambda w: plan.system(w).traits.search,
        ),
    shell:
        RUN


# A metric that runs the model is a job for a compute node.
use rule score as score_by_decoding with:
    wildcard_constraints:
        metric=plan.metrics(decodes=True),
    localrule: False
    resources:
        **needs("decoding"),
