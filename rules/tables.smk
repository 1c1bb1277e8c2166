from groundmt.pipeline.plans.report import report_contents


rule plot_windows:
    """Plot the share of training inversions that each swapping window allows."""
    input:
        examples=plan.extracted(paths.reordering_examples, btg="btg", boundaries="untagged"),
    output:
        **paths.window_plot,
    log:
        paths.log(paths.window_plot["parquet"]),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "reporting.windows:plot_windows",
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
        **paths.tables,
    log:
        paths.log(paths.tables["parquet"]),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "reporting.tables:write_table",
            revision=7,
            warnings_to=lambda w: paths.warnings.format(**w),
            layout=lambda w: tables.layout(w.table),
            mixtures=lambda w: tables.mixtures(w.table),
        ),
    shell:
        RUN


rule attend:
    """Record which objects each source word of the report's examples attends to."""
    input:
        unpack(plan.source_inputs),
        model=paths.model,
        watched=plan.embedder_of_system,
    output:
        attention=paths.attention,
    log:
        paths.log(paths.attention),
    conda:
        torch_env
    resources:
        **needs("decoding", network=True),
    params:
        **stage(
            "evaluation.attention:record_attention",
            revision=1,
            examples=corpus.report.examples,
        ),
    shell:
        RUN


rule write_report:
    """Put the tables, curves and examples in one HTML file."""
    input:
        watched=lambda w: report_contents(tables).files(),
    output:
        page=paths.report,
    log:
        paths.log(paths.report),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("decoding"),
    params:
        **stage(
            "reporting.report.page:write_report",
            revision=5,
            contents=lambda w: report_contents(tables),
        ),
    shell:
        RUN


# A table of a user's own may be called "report".
for name, files in {"report": paths.report, **{t: tables.files(t) for t in corpus.tables}}.items():

    rule:
        name:
            name
        input:
            files,
