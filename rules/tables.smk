rule plot_windows:
    """Plot the share of training inversions that each swapping window allows."""
    input:
        meetings=plan.extracted(out.meetings, "btg", "untagged"),
    output:
        **out.window_plot,
    log:
        out.log(out.window_plot["parquet"]),
    localrule: True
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
        unpack(tables.inputs),
    output:
        **out.tables,
    log:
        out.log(out.tables["parquet"]),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "experiments.tables:write_table", revision=2, layout=lambda w: tables.layout(w.table)
        ),
    shell:
        RUN


rule attend:
    """Record which objects each source word of the report's examples attends to."""
    input:
        unpack(plan.source_inputs),
        model=out.model,
    output:
        attention=out.attention,
    log:
        out.log(out.attention),
    conda:
        torch_env
    resources:
        **needs("decoding", network=True),
    params:
        **stage(
            "experiments.report.attention:record_attention",
            revision=1,
            split=lambda w: w.split,
            examples=corpus.report.examples,
        ),
    shell:
        RUN


rule write_report:
    """Put the tables, curves and examples in one HTML file."""
    input:
        watched=lambda w: tables.report().files(),
    output:
        page=out.report,
    log:
        out.log(out.report),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("decoding"),
    params:
        **stage(
            "experiments.report.page:write_report", revision=1, contents=lambda w: tables.report()
        ),
    shell:
        RUN


# A table of a user's own may be called "report".
for name, files in {"report": out.report, **{t: tables.files(t) for t in corpus.tables}}.items():

    rule:
        name:
            name
        input:
            files,
