if corpus.links:

    rule import_links:
        """Take the user's own links."""
        input:
            pairs=paths.training_pairs,
            text=plan.locations.training_source,
            given=lambda w: plan.locations.training_file(corpus.links, w.target),
        output:
            links=paths.links,
        log:
            paths.log(paths.links),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage("alignment.stage:import_links", revision=1, work="check"),
        shell:
            RUN

else:

    rule align:
        """Link the words of the training pairs."""
        input:
            pairs=paths.training_pairs,
        output:
            links=paths.links,
        log:
            paths.log(paths.links),
        conda:
            "../envs/text.yaml"
        threads: plan.threads_of_long_job(workflow.cores)
        resources:
            **needs("aligning"),
        params:
            **stage("alignment.stage:align_corpus", revision=2, settings=corpus.alignment),
        shell:
            RUN


rule export_links:
    """Write the links for other tools."""
    input:
        links=paths.links,
        text=plan.locations.training_source,
    output:
        pharaoh=paths.pharaoh,
    log:
        paths.log(paths.pharaoh),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("alignment.stage:export_links", revision=1),
    shell:
        RUN
