rule collect_captions:
    """Gather a set's sentences and its pictures' other captions, with and without masks."""
    input:
        sentences=paths.source_sentences,
        degraded=paths.degraded,
        watched=locations.generated(corpus.entities),
    output:
        captions=paths.captions,
    log:
        paths.log(paths.captions),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.degradation.captions:collect_captions",
            revision=1,
            also_reads=lambda w: locations.entities_files(),
            entities=lambda w: training.further_captions(w.split),
        ),
    shell:
        RUN


rule prompt_words:
    """Find SigLIP's vectors of the words that a filler can choose."""
    input:
        captions=paths.of_training(paths.captions),
        watched=plan.fetched(corpus.vision.views.model),
    output:
        prompted=paths.prompted_words,
    log:
        paths.log(paths.prompted_words),
    conda:
        torch_env
    resources:
        **needs("embedding", network=True),
    params:
        **stage(
            "filling.words:prompt_words",
            revision=1,
            model=corpus.vision.views.model,
            prompts=lambda w: corpus.filler.prompts,
            most=corpus.filler.shape.words,
        ),
    shell:
        RUN


rule start_filler:
    """Train a filler on the text of all captions."""
    input:
        captions=paths.of_training(paths.captions),
        val_captions=paths.of_val(paths.captions),
    output:
        filler=paths.first_filler,
    log:
        paths.log(paths.first_filler),
    conda:
        torch_env
    resources:
        **needs("training", network=True),
    params:
        **stage(
            "filling.training:train_on_text",
            revision=1,
            work="training",
            shape=corpus.filler.shape,
            schedule=corpus.filler.on_text,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN


rule finish_filler:
    """Train it further on the captions that have a picture, with that picture or without."""
    input:
        unpack(training.filler_inputs),
        start=paths.first_filler,
        captions=paths.of_training(paths.captions),
        val_captions=paths.of_val(paths.captions),
    output:
        filler=paths.filler,
    log:
        paths.log(paths.filler),
    conda:
        torch_env
    resources:
        **needs("training", network=True),
    params:
        **stage(
            "filling.training:train_on_pictured",
            revision=1,
            work="training",
            schedule=corpus.filler.on_pictures,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN


rule add_filler:
    """Make one model of a filler and a translator."""
    input:
        unpack(plan.system_inputs),
        training_pairs=paths.training_pairs,
        val_pairs=paths.of_val(paths.pairs),
        captions=paths.of_training(paths.captions),
        lexicon=plan.lexicon_of_model,
    output:
        model=directory(paths.model),
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("filled"),
    conda:
        torch_env
    resources:
        **needs("decoding"),
    params:
        **stage(
            "systems.composite.filled_folder:add_filler",
            revision=2,
            work="lasting",
            unwatched={"provenance": provenance},
            degradation=lambda w: corpus.degradation if plan.system(w).degraded else None,
        ),
    shell:
        RUN
