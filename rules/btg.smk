rule degrade_pairs:
    """Give the phrase-based stages the degraded source."""
    input:
        pairs=out.pairs,
        degraded=out.degraded,
    output:
        degraded_pairs=out.degraded_pairs,
    log:
        out.log(out.degraded_pairs),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("corpus.degradation:degrade_pairs", revision=1),
    shell:
        RUN


rule count_word_pairs:
    """Estimate word translation probabilities from the links."""
    input:
        pairs=plan.btg_pairs,
        links=out.links,
    output:
        lexicon=out.lexicon,
    log:
        out.log(out.lexicon),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("btg.lexicon:count_word_pairs", revision=1),
    shell:
        RUN


rule extract:
    """Find the phrase pairs and reordering examples of one shard."""
    input:
        pairs=plan.btg_pairs,
        links=out.links,
        lexicon=out.lexicon,
    output:
        occurrences=out.occurrences,
        meetings=out.meetings,
    log:
        out.log(out.occurrences),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("counting"),
    params:
        **stage(
            "btg.extraction:extract_shard",
            revision=1,
            shard=lambda w: int(w.shard),
            shards=corpus.extraction.shards,
            tagged=lambda w: w.tags == "tagged",
            max_words=corpus.extraction.max_words,
        ),
    shell:
        RUN


rule score_phrases:
    """Merge the shards' phrase pairs, out of core, and score them."""
    input:
        occurrences=plan.extracted(out.occurrences),
    output:
        phrases=out.phrases,
    log:
        out.log(out.phrases),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("merging"),
    params:
        **stage("btg.phrases:build_phrase_table", revision=1, settings=corpus.phrases),
    shell:
        RUN


rule export_phrase_table:
    """Write the phrase table for Moses, which has no boundary tags."""
    input:
        phrases=lambda w: out.phrases.format(target=w.target, btg="btg", tags="untagged"),
    output:
        table=out.moses_phrases,
    log:
        out.log(out.moses_phrases),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("btg.moses:export_phrase_table", revision=1),
    shell:
        RUN


rule train_reordering:
    """Fit the MaxEnt and flat reordering models."""
    input:
        meetings=plan.extracted(out.meetings),
    output:
        reordering=out.reordering,
    log:
        out.log(out.reordering),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("btg.reordering:train_reordering", revision=1, settings=corpus.reordering),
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
        resources:
            **needs("text"),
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
        resources:
            **needs("counting"),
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
    resources:
        **needs("counting"),
    params:
        **stage("btg.arpa:export_arpa", revision=1),
    shell:
        RUN


rule pack:
    """Convert the models into the decoder's memory-mapped tables."""
    input:
        pairs=out.pairs,
        phrases=out.phrases,
        reordering=out.reordering,
        ngrams=out.ngrams,
    output:
        tables=directory(out.untuned),
    log:
        out.log(out.untuned),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("btg.packing:pack_tables", revision=1, tagged=lambda w: w.tags == "tagged"),
    shell:
        RUN


rule tune:
    """Tune the weights of one phrase-based system with one seed."""
    input:
        unpack(plan.degradation_inputs),
        pairs=out.pairs,
        tables=plan.untuned,
    output:
        model=directory(out.model),
    log:
        out.log(out.model),
    wildcard_constraints:
        system=plan.systems_of_kind("btg"),
    conda:
        "../envs/text.yaml"
    threads: plan.threads_of_long_job(workflow.cores)
    resources:
        **needs("decoding"),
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
