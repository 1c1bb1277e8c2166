if corpus.links:

    rule import_links:
        """Take the user's own links."""
        input:
            pairs=out.pairs,
            text=plan.sources.training_file(corpus.text, corpus.source),
            given=lambda w: plan.sources.training_file(corpus.links, w.target),
        output:
            links=out.links,
        log:
            out.log(out.links),
        conda:
            "../envs/text.yaml"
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
        params:
            **stage("alignment.stage:align_corpus", revision=1, settings=corpus.alignment),
        shell:
            RUN


rule extract_phrases:
    """Extract and score the phrase pairs."""
    input:
        pairs=out.pairs,
        links=out.links,
    output:
        phrases=out.phrases,
    log:
        out.log(out.phrases),
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "btg.phrases:build_phrase_table",
            revision=1,
            tagged=lambda w: w.tags == "tagged",
            settings=corpus.phrases,
        ),
    shell:
        RUN


rule export_phrase_table:
    """Write the phrase table for Moses, which has no boundary tags."""
    input:
        phrases=lambda w: out.phrases.format(target=w.target, tags="untagged"),
    output:
        table=out.moses_phrases,
    log:
        out.log(out.moses_phrases),
    conda:
        "../envs/text.yaml"
    params:
        **stage("btg.moses:export_phrase_table", revision=1),
    shell:
        RUN


rule train_reordering:
    """Fit the MaxEnt and flat reordering models."""
    input:
        pairs=out.pairs,
        links=out.links,
    output:
        reordering=out.reordering,
    log:
        out.log(out.reordering),
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "btg.reordering:train_reordering",
            revision=1,
            tagged=lambda w: w.tags == "tagged",
            settings=corpus.reordering,
        ),
    shell:
        RUN


if corpus.arpa:

    rule import_arpa:
        """Take the user's own language model."""
        input:
            arpa=lambda w: plan.sources.training_file(corpus.arpa, w.target),
        output:
            ngrams=out.ngrams,
        log:
            out.log(out.ngrams),
        conda:
            "../envs/text.yaml"
        params:
            **stage("btg.arpa:import_arpa", revision=1),
        shell:
            RUN

else:

    rule estimate_language_model:
        """Estimate the Kneser-Ney model of the target language."""
        input:
            pairs=out.pairs,
            monolingual=lambda w: [
                plan.sources.training_file(file, w.target) for file in corpus.monolingual
            ],
        output:
            ngrams=out.ngrams,
        log:
            out.log(out.ngrams),
        conda:
            "../envs/text.yaml"
        params:
            **stage(
                "btg.kneser_ney:estimate_language_model",
                revision=1,
                settings=corpus.language_model,
            ),
        shell:
            RUN


rule export_arpa:
    """Write the language model for other tools."""
    input:
        ngrams=out.ngrams,
    output:
        arpa=out.arpa,
    log:
        out.log(out.arpa),
    conda:
        "../envs/text.yaml"
    params:
        **stage("btg.arpa:export_arpa", revision=1),
    shell:
        RUN


rule tune:
    """Pack one phrase-based system, and tune its weights with one seed."""
    input:
        unpack(plan.tuning_inputs),
    output:
        model=directory(out.model),
    log:
        out.log(out.model),
    wildcard_constraints:
        system=plan.systems_of_kind("btg"),
    conda:
        "../envs/text.yaml"
    threads: plan.threads_of_long_job(workflow.cores)
    params:
        **stage(
            "btg.tuning:tune_system",
            revision=1,
            checkpoint=plan.checkpoint,
            val=corpus.val,
            grammar=lambda w: plan.system(w).grammar,
            settings=lambda w: plan.system(w).tuning,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN
