from groundmt.experiments.requirements import detection_notice, requirements_of_targets

if corpus.origin == "demo":

    rule generate_demo:
        """Draw the demo's scenes and write their captions."""
        output:
            watched=plan.sources.text_files(corpus.target),
            pictures=directory(plan.pictures.folders[0]),
            entities=directory(plan.sources.file(corpus.entities)),
        log:
            out.log(out.generated),
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage(
                "corpus.demo.generate:generate_demo",
                revision=1,
                folder=out.generated,
                settings=corpus.demo,
            ),
        shell:
            RUN


if plan.downloads:

    rule download_multi30k:
        """Fetch one of Multi30K's text files, and check its checksum."""
        output:
            file=out.download,
        log:
            out.log("download.{name}"),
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
        record=out.fetched,
    log:
        out.log("download.{model}"),
    priority: 3
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("hub:fetch_model", revision=1, model=lambda w: w.model),
    shell:
        RUN


if plan.sources.need_laying_out:

    rule split_corpus:
        """Lay the corpus out as parallel files, and split off the splits that it lacks."""
        input:
            watched=plan.sources.given_files,
        output:
            watched=plan.sources.laid_out_files,
        log:
            out.log(out.splits),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage(
                "corpus.splitting:split_corpus",
                revision=1,
                given=plan.sources.given,
                laid_out=plan.sources.laid_out,
                layout=plan.sources.layout,
                train=corpus.train,
                settings=corpus.splitting,
            ),
        shell:
            RUN


rule list_pictures:
    """Check every picture of one set before any long job needs it."""
    input:
        image_list=lambda w: plan.sources.image_list(w.split) or [],
        watched=plan.pictures.generated,
    output:
        manifest=out.manifest,
    log:
        out.log(out.manifest),
    priority: 2
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.manifest:list_pictures",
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
        watched=lambda w: plan.sources.text_files(w.lang),
        manifests=expand(out.manifest, split=corpus.splits) if corpus.missing == "drop" else [],
    output:
        sentences=out.sentences,
    log:
        out.log(out.sentences),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.text:tokenize_corpus",
            revision=1,
            splits=lambda w: plan.sources.splits(w.lang),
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
        source=out.source_sentences,
        target=out.target_sentences,
    output:
        pairs=out.pairs,
    log:
        out.log(out.pairs),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("corpus.text:pair_sentences", revision=1, settings=corpus.cleaning),
    shell:
        RUN


rule annotate:
    """Find each sentence's Entities phrases and each picture's gold boxes."""
    input:
        sentences=out.source_sentences,
        watched=plan.sources.generated(corpus.entities),
    output:
        mentions=out.mentions,
        gold_boxes=out.gold_boxes,
    log:
        out.log(out.mentions),
    priority: 1
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.mentions:annotate",
            revision=1,
            watched=lambda w: plan.sources.listing(corpus.entities),
            entities=plan.sources.location(corpus.entities),
        ),
    shell:
        RUN


rule learn_lexicon:
    """Learn which words Entities masks, for the sentences that it does not cover."""
    input:
        sentences=out.source_sentences,
        mentions=out.mentions,
    output:
        lexicon=out.tag_lexicon,
    log:
        out.log(out.tag_lexicon),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.degradation:learn_lexicon",
            revision=1,
            val=corpus.val,
            settings=corpus.degradation,
        ),
    shell:
        RUN


rule degrade:
    """Replace the source words that can be seen by tags."""
    input:
        sentences=out.source_sentences,
        mentions=out.mentions if corpus.entities else [],
        lexicon=plan.tag_lexicon,
    output:
        degraded=out.degraded,
    log:
        out.log(out.degraded),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("corpus.degradation:degrade_corpus", revision=2, settings=corpus.degradation),
    shell:
        RUN


rule check_corpus:
    """Print what the corpus holds, and which targets can run."""
    input:
        pairs=expand(out.pairs, target=plan.targets),
        image_lists=plan.sources.image_lists,
        watched=plan.pictures.generated,
        mentions=out.mentions if plan.sources.expects(corpus.entities) else [],
    log:
        out.log("check"),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "experiments.check:check_corpus",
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
