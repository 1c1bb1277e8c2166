rule degrade_pairs:
    """Give the phrase-based stages the degraded source."""
    input:
        pairs=paths.training_pairs,
        degraded=paths.of_training(paths.degraded),
    output:
        degraded_pairs=paths.degraded_pairs,
    log:
        paths.log(paths.degraded_pairs),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("corpus.pairs:degrade_pairs", revision=2),
    shell:
        RUN


rule count_word_pairs:
    """Estimate word translation probabilities from the links."""
    input:
        unpack(training.btg_inputs),
    output:
        lexicon=paths.lexicon,
    log:
        paths.log(paths.lexicon),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("extracting"),
    params:
        **stage("btg.training.lexicon:count_word_pairs", revision=1),
    shell:
        RUN


rule extract:
    """Find the phrase pairs and reordering examples of one shard."""
    input:
        unpack(training.btg_inputs),
        lexicon=paths.lexicon,
    output:
        occurrences=paths.occurrences,
        examples=paths.reordering_examples,
    log:
        paths.log(paths.occurrences),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("extracting"),
    params:
        **stage(
            "btg.training.extraction:extract_shard",
            revision=1,
            shard=lambda w: int(w.shard),
            shards=corpus.extraction.shards,
            boundaries=lambda w: w.boundaries == "tagged",
            max_words=corpus.extraction.max_words,
        ),
    shell:
        RUN


rule score_phrases:
    """Merge the shards' phrase pairs, out of core, and score them."""
    input:
        occurrences=plan.extracted(paths.occurrences),
    output:
        phrases=paths.phrases,
    log:
        paths.log(paths.phrases),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("scoring_phrases"),
    params:
        **stage(
            "btg.training.phrases:build_phrase_table",
            revision=3,
            settings=corpus.phrases.model_dump(exclude={"quantize"}),
        ),
    shell:
        RUN


rule export_phrase_table:
    """Write the phrase table for Moses, which has no boundary phrases."""
    input:
        phrases=lambda w: paths.phrases.format(target=w.target, btg="btg", boundaries="untagged"),
    output:
        table=paths.moses_phrases,
    log:
        paths.log(paths.moses_phrases),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("btg.training.moses:export_phrase_table", revision=1),
    shell:
        RUN


rule train_reordering:
    """Fit the MaxEnt and flat reordering models."""
    input:
        examples=plan.extracted(paths.reordering_examples),
    output:
        reordering=paths.reordering,
    log:
        paths.log(paths.reordering),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("reordering"),
    params:
        **stage("btg.training.reordering:train_reordering", revision=2, settings=corpus.reordering),
    shell:
        RUN


if corpus.arpa:

    rule import_arpa:
        """Take the user's own language model."""
        input:
            arpa=lambda w: plan.locations.training_file(corpus.arpa, w.target),
        output:
            ngrams=paths.ngrams,
        log:
            paths.log(paths.ngrams),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage("btg.lm.arpa:import_arpa", revision=2, work="check"),
        shell:
            RUN

else:

    rule estimate_language_model:
        """Estimate the Kneser-Ney model of the target language."""
        input:
            pairs=paths.training_pairs,
            monolingual=training.further_target_text,
        output:
            ngrams=paths.ngrams,
        log:
            paths.log(paths.ngrams),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("ngrams"),
        params:
            **stage(
                "btg.lm.kneser_ney:estimate_language_model",
                revision=3,
                settings=corpus.language_model,
            ),
        shell:
            RUN


rule estimate_class_model:
    """Sort the target words into classes, and estimate the n-gram model of those."""
    input:
        pairs=paths.training_pairs,
        monolingual=training.further_target_text,
    output:
        word_classes=paths.word_classes,
        class_ngrams=paths.class_ngrams,
    log:
        paths.log(paths.class_ngrams),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("ngrams"),
    params:
        **stage(
            "btg.lm.class_model:estimate_class_model",
            revision=1,
            settings=corpus.language_model,
        ),
    shell:
        RUN


rule export_arpa:
    """Write the language model for other tools."""
    input:
        ngrams=paths.ngrams,
    output:
        arpa=paths.arpa,
    log:
        paths.log(paths.arpa),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("counting"),
    params:
        **stage("btg.lm.arpa:export_arpa", revision=1),
    shell:
        RUN


rule pack:
    """Convert the models into the decoder's memory-mapped tables."""
    input:
        unpack(training.packing_inputs),
        phrases=paths.phrases,
        reordering=paths.reordering,
    output:
        tables=directory(paths.untuned),
    log:
        paths.log(paths.untuned),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("packing"),
    params:
        **stage(
            "btg.training.packing:pack_tables",
            revision=5,
            boundaries=lambda w: w.boundaries == "tagged",
            quantize=corpus.phrases.quantize,
        ),
    shell:
        RUN


rule tune:
    """Tune the weights of one phrase-based system with one seed."""
    input:
        unpack(lambda w: training.val_inputs(w)),
        unpack(plan.system_inputs),
        training_pairs=training.pairs,
        monolingual=training.monolingual_of_system,
        lexicon=plan.lexicon_of_model,
    output:
        model=directory(paths.model),
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("btg"),
    conda:
        "../envs/text.yaml"
    threads: plan.threads_of_long_job(workflow.cores)
    resources:
        **needs(lambda w: sort_of_search(plan.system(w))),
    params:
        **stage(
            "btg.tuning.stage:tune_system",
            revision=7,
            work="training",
            unwatched={"provenance": provenance},
            checkpoint=plan.checkpoint,
            has_own_arpa=bool(corpus.arpa),
            grammar=lambda w: plan.system(w).grammar,
            settings=lambda w: plan.system(w).tuning,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN
