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
    resources:
        gpu_shares=lambda w: int(plan.system(w).kind == "ovc"),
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
    """Take one measure of one system's translations of one split."""
    input:
        pairs=out.pairs,
        outputs=plan.scored_outputs,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    wildcard_constraints:
        metric=r"(?!tag_share)\w+",
    conda:
        "../envs/text.yaml"
    params:
        **stage("experiments.scoring:score_outputs", revision=1, cell=lambda w: dict(w.items())),
    shell:
        RUN


rule count_tags:
    """Measure the share of used phrases that hold a boundary tag."""
    input:
        pairs=out.pairs,
        model=out.model,
    output:
        scores=out.scores,
    log:
        out.log(out.scores),
    wildcard_constraints:
        metric="tag_share",
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "experiments.tag_share:score_tag_share",
            revision=1,
            cell=lambda w: dict(w.items()),
            pruning=lambda w: plan.system(w).pruning,
        ),
    shell:
        RUN


rule plot_windows:
    """Plot the share of training inversions that each swapping window allows."""
    input:
        meetings=plan.extracted(out.meetings, "untagged"),
    output:
        **out.window_plot,
    log:
        out.log(out.window_plot["parquet"]),
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "experiments.windows:plot_windows",
            revision=1,
            title=lambda w: f"{plan.name}, {corpus.source}-{w.target}",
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
            plan.table_files(table),
