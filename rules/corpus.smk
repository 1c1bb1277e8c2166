from groundmt.planning.requirements import detection_notice, requirements_of_targets

if corpus.origin == "demo":

    rule generate_demo:
        """Draw the demo's scenes and write their captions."""
        output:
            watched=plan.locations.text_files(corpus.target),
            pictures=directory(plan.pictures.folders[0]),
            entities=directory(plan.locations.file(corpus.entities)),
        log:
            paths.log(paths.generated),
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage(
                "corpus.demo.generate:generate_demo",
                revision=1,
                folder=paths.generated,
                settings=corpus.demo,
            ),
        shell:
            RUN


if plan.downloads:

    rule download_multi30k:
        """Fetch one of Multi30K's text files, and check its checksum."""
        output:
            file=paths.download,
        log:
            paths.log("download.{name}"),
        priority: 3
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage("corpus.multi30k:download_multi30k", revision=1, name=lambda w: w.name),
        shell:
            RUN


rule fetch_model:
    """Put one pretrained model in the Hugging Face cache."""
    output:
        record=paths.fetched,
    log:
        paths.log("download.{model}"),
    priority: 3
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("storage.hub:fetch_model", revision=1, model=lambda w: w.model),
    shell:
        RUN


if plan.locations.need_laying_out:

    rule split_corpus:
        """Lay the corpus out as parallel files, and split off the splits that it lacks."""
        input:
            watched=plan.locations.given_files,
        output:
            watched=plan.locations.laid_out_files,
        log:
            paths.log(paths.splits),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage(
                "corpus.splitting:split_corpus",
                revision=1,
                given=plan.locations.given,
                laid_out=plan.locations.laid_out,
                layout=plan.locations.layout,
                train=corpus.train,
                settings=corpus.splitting,
            ),
        shell:
            RUN


rule list_pictures:
    """Check every picture of one set before any long job needs it."""
    input:
        image_list=lambda w: plan.locations.image_list(w.split) or [],
        watched=plan.pictures.generated,
    output:
        manifest=paths.manifest,
    log:
        paths.log(paths.manifest),
    priority: 2
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.pictures.manifest:list_pictures",
            revision=1,
            watched=lambda w: plan.pictures.digest(w.split),
            unwatched={
                "folders": plan.pictures.folders,
                "origin": lambda w: plan.pictures.origin(w.split),
            },
            split=lambda w: w.split,
            missing=corpus.missing,
        ),
    shell:
        RUN


rule tokenize:
    """Read and tokenise every split of one language."""
    input:
        watched=lambda w: plan.locations.text_files(w.lang),
        manifests=expand(paths.manifest, split=corpus.splits) if corpus.missing == "drop" else [],
    output:
        sentences=paths.sentences,
    log:
        paths.log(paths.sentences),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.text.stage:tokenize_corpus",
            revision=1,
            splits=lambda w: plan.locations.splits(w.lang),
            unwatched={"val": corpus.val},
            train=corpus.train,
            lang=lambda w: w.lang,
            tokenizer=corpus.tokenizer,
        ),
    shell:
        RUN


rule pair:
    """Join two languages, and drop unusable training pairs."""
    input:
        source=paths.source_sentences,
        target=paths.target_sentences,
    output:
        pairs=paths.pairs,
    log:
        paths.log(paths.pairs),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("corpus.pairs:pair_sentences", revision=1, settings=corpus.cleaning),
    shell:
        RUN


rule annotate:
    """Find each sentence's Entities phrases and each picture's gold boxes."""
    input:
        sentences=paths.source_sentences,
        watched=plan.locations.generated(corpus.entities),
    output:
        mentions=paths.mentions,
        gold_boxes=paths.gold_boxes,
    log:
        paths.log(paths.mentions),
    priority: 1
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.degradation.mentions:annotate",
            revision=1,
            watched=lambda w: plan.locations.listing(corpus.entities),
            entities=plan.locations.location(corpus.entities),
        ),
    shell:
        RUN


rule learn_lexicon:
    """Learn which words Entities masks, for the sentences that it does not cover."""
    input:
        sentences=paths.source_sentences,
        mentions=paths.mentions,
    output:
        lexicon=paths.mask_lexicon,
    log:
        paths.log(paths.mask_lexicon),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.degradation.masking:learn_lexicon",
            revision=1,
            val=corpus.val,
            settings=corpus.degradation,
        ),
    shell:
        RUN


rule degrade:
    """Replace the source words that can be seen by masks."""
    input:
        sentences=paths.source_sentences,
        mentions=paths.mentions if corpus.entities else [],
        lexicon=plan.mask_lexicon,
    output:
        degraded=paths.degraded,
    log:
        paths.log(paths.degraded),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.degradation.masking:degrade_corpus", revision=2, settings=corpus.degradation
        ),
    shell:
        RUN


rule check_corpus:
    """Print what the corpus holds, and which targets can run."""
    input:
        pairs=expand(paths.pairs, target=plan.targets),
        image_lists=plan.locations.image_lists,
        watched=plan.pictures.generated,
        mentions=paths.mentions if plan.locations.expects(corpus.entities) else [],
    log:
        paths.log("check"),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "planning.check:check_corpus",
            revision=1,
            splits=corpus.splits,
            origins={split: plan.pictures.origin(split) for split in corpus.splits},
            folders=plan.pictures.folders,
            missing=corpus.missing,
            targets=lambda w: requirements_of_targets(tables),
            notice=lambda w: detection_notice(plan),
        ),
    shell:
        RUN
