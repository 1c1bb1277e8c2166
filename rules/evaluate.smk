rule translate:
    """Translate one split, with its own pictures or with shuffled ones."""
    input:
        unpack(plan.source_inputs),
        model=out.model,
    output:
        outputs=out.outputs,
        text=out.output_text,
    log:
        out.log(out.outputs),
    wildcard_constraints:
        system=plan.systems_of_kind("btg", "ovc", "joined"),
    conda:
        lambda w: torch_env if plan.runs_network(w) else "../envs/text.yaml"
    resources:
        **needs("decoding", plan.runs_network),
    params:
        **stage(
            "experiments.runs:translate_split",
            revision=1,
            split=lambda w: w.split,
            shuffled=lambda w: w.pictures == "shuffled",
            search=lambda w: plan.system(w).search_settings,
        ),
    shell:
        RUN


rule import_outputs:
    """Take another toolkit's translations of one split."""
    input:
        given=plan.given_outputs,
        source=lambda w: plan.sources.texts(w.split, corpus.source)[0],
        pairs=out.pairs,
    output:
        outputs=out.outputs,
        text=out.output_text,
    log:
        out.log(out.outputs),
    wildcard_constraints:
        system=plan.systems_of_kind("external"),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("experiments.runs:import_outputs", revision=1, split=lambda w: w.split),
    shell:
        RUN


rule score:
    """Take one measure of one system's translations of one split."""
    input:
        unpack(plan.scored_outputs),
        pairs=out.pairs,
        raw_references=plan.raw_references,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    wildcard_constraints:
        metric="bleu|chrf|ter|shuffled_bleu|seconds",
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("experiments.scoring:score_outputs", revision=1, cell=plan.cell),
    shell:
        RUN


rule score_meteor:
    """Take Meteor, or the awareness that rests on it."""
    input:
        unpack(plan.scored_outputs),
        pairs=out.pairs,
        raw_references=plan.raw_references,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    wildcard_constraints:
        metric="meteor|awareness",
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "experiments.scoring:score_meteor",
            revision=1,
            cell=plan.cell,
            settings=corpus.meteor,
        ),
    shell:
        RUN


rule find_masked_words:
    """Find the reference words that translate masked source words."""
    input:
        pairs=out.pairs,
        degraded=out.degraded,
    output:
        masked_words=out.masked_words,
    log:
        out.log(out.masked_words),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("counting"),
    params:
        **stage("experiments.recovery:find_masked_words", revision=1, settings=corpus.alignment),
    shell:
        RUN


rule score_recovery:
    """Count how many of those words one system's translations hold."""
    input:
        unpack(plan.scored_outputs),
        masked_words=out.masked_words,
        pairs=out.pairs,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    wildcard_constraints:
        metric="recovery",
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("experiments.scoring:score_recovery", revision=1, cell=plan.cell),
    shell:
        RUN


rule count_tags:
    """Measure the share of used phrases that hold a boundary tag."""
    input:
        unpack(plan.source_inputs),
        model=out.model,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    wildcard_constraints:
        metric="tag_share",
    conda:
        "../envs/text.yaml"
    resources:
        **needs("decoding"),
    params:
        **stage(
            "experiments.tag_share:score_tag_share",
            revision=1,
            cell=plan.cell,
            pruning=lambda w: plan.system(w).pruning,
        ),
    shell:
        RUN
