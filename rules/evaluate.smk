from groundmt.evaluation.metrics import METRICS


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
            revision=2,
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
        **stage("evaluation.runs:import_outputs", revision=1, work="check"),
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
            revision=3,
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
