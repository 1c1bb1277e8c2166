if corpus.links:

    rule import_links:
        """Take the user's own links."""
        input:
            pairs=out.pairs,
            text=plan.sources.training_source,
            given=lambda w: plan.sources.training_file(corpus.links, w.target),
        output:
            links=out.links,
        log:
            out.log(out.links),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage("alignment.stage:import_links", revision=1),
        shell:
            RUN

else:

    rule align:
        """Link the words of the training pairs."""
        input:
            pairs=out.pairs,
        output:
            links=out.links,
        log:
            out.log(out.links),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("counting"),
        params:
            **stage("alignment.stage:align_corpus", revision=2, settings=corpus.alignment),
        shell:
            RUN


rule export_links:
    """Write the links for other tools."""
    input:
        links=out.links,
        text=plan.sources.training_source,
    output:
        pharaoh=out.pharaoh,
    log:
        out.log(out.pharaoh),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("alignment.stage:export_links", revision=1),
    shell:
        RUN
