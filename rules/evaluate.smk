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
    conda:
        lambda w: "../envs/torch.yaml" if plan.system(w).kind == "ovc" else "../envs/text.yaml"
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


rule score:
    """Score one system's translations of one split."""
    input:
        pairs=out.pairs,
        outputs=out.outputs,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "experiments.runs:score_outputs",
            revision=1,
            system=lambda w: w.system,
            seed=lambda w: int(w.seed),
            split=lambda w: w.split,
        ),
    shell:
        RUN


rule tabulate:
    """Write one table in every format."""
    input:
        unpack(plan.table_inputs),
    output:
        **out.tables,
    log:
        out.log(out.tables["parquet"]),
    conda:
        "../envs/text.yaml"
    params:
        **stage("experiments.tables:write_table", revision=1, layout=plan.table_layout),
    shell:
        RUN


for table in corpus.tables:

    rule:
        name:
            table
        input:
            out.tables["md"].format(table=table),
