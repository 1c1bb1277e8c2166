from groundmt.corpus.settings import DEMO_CONTRASTS
from groundmt.pipeline.plans.splits import adopt_split, split_archive
from groundmt.storage.paths import files_in

locations = plan.locations

if corpus.origin == "demo":
    CONTRASTIVE_FILES = "img.order", "src.en", "correct.fr", "incorrect.fr"

    rule generate_demo:
        """Draw the demo's scenes and write their captions."""
        output:
            watched=files_in([locations.given(s) for s in ("train", "val", "test")])
            + [f"{paths.generated}/{DEMO_CONTRASTS}/{name}" for name in CONTRASTIVE_FILES],
            pictures=directory(locations.picture_folders("train")[0]),
            entities=directory(locations.file(corpus.entities)),
        log:
            paths.log(paths.generated),
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage(
                "corpus.demo.generate:generate_demo",
                revision=3,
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


for number, sets in enumerate(locations.laying_out_jobs, 1):
    splits_off = len(sets) > 1

    rule:
        """Write one set as parallel files, and split off it the sets that have no files."""
        name:
            "split_corpus" if splits_off else f"lay_out_set{number}"
        input:
            watched=locations.given_files(sets[0]),
        output:
            watched=files_in([locations.laid_out(split) for split in sets]),
        log:
            paths.log(f"{paths.splits}/{sets[0]}"),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage(
                "corpus.laying_out:lay_out",
                revision=3,
                kept=[paths.drawn_split] if splits_off else [],
                before=partial(adopt_split, plan) if splits_off else None,
                also_reads=(lambda w: plan.pictures.files(corpus.train)) if splits_off else None,
                unwatched={"folders": locations.picture_folders(corpus.train)},
                given=locations.given(sets[0]),
                layout=locations.layout(sets[0]),
                laid_out=[(split, locations.laid_out(split)) for split in sets],
                splitting=corpus.splitting if splits_off else None,
                archive=split_archive(plan) if splits_off else None,
            ),
        shell:
            RUN


if corpus.hold_out:
    (held_out,), added = corpus.tests, corpus.hold_out.plus

    rule hold_out_pictures:
        """Move some of the training pictures, with their sentences, into the test."""
        input:
            watched=files_in([locations.given_files(split) for split in corpus.splits]),
        output:
            watched=files_in([locations.laid_out(split) for split in corpus.splits]),
        log:
            paths.log(f"{paths.splits}/{held_out}"),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("text"),
        params:
            **stage(
                "corpus.pictures.holding_out:hold_out_pictures",
                revision=2,
                also_reads=lambda w: plan.pictures.files(corpus.val)
                + plan.pictures.files(held_out),
                unwatched={"folders": locations.picture_folders(corpus.train)},
                given=[
                    split and locations.given(split) for split in (corpus.train, corpus.val, added)
                ],
                laid_out=[locations.laid_out(split) for split in corpus.splits],
                settings=corpus.hold_out,
            ),
        shell:
            RUN


rule list_pictures:
    """Check every picture of one set before any long job needs it."""
    input:
        image_list=lambda w: locations.image_list(w.split) or [],
        watched=lambda w: plan.pictures.generated(w.split),
    output:
        manifest=paths.manifest,
    log:
        paths.log(paths.manifest),
    priority: 3
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.pictures.manifest:list_pictures",
            revision=2,
            work="check",
            also_reads=lambda w: plan.pictures.files(w.split),
            unwatched={
                "folders": lambda w: locations.picture_folders(w.split),
                "origin": lambda w: plan.pictures.origin(w.split),
            },
            split=lambda w: w.split,
            missing=corpus.missing,
            may_have_none=lambda w: corpus.missing == "blank" and plan.is_text_only(w.split),
        ),
    shell:
        RUN


rule tokenize:
    """Read and tokenise one set in one language."""
    input:
        unpack(plan.text_inputs),
    output:
        sentences=paths.sentences,
    log:
        paths.log(paths.sentences),
    priority: 2
    conda:
        "../envs/text.yaml"
    resources:
        **needs("tokenizing"),
    params:
        **stage(
            "corpus.text.stage:tokenize_set",
            revision=3,
            work="check",
            split=lambda w: w.split,
            train=corpus.train,
            lang=lambda w: w.lang,
            tokenizer=corpus.tokenizer,
            side=lambda w: "source" if w.lang == corpus.source else "target",
            # A test set's pictures may be yet to fetch. That stops only the jobs that use the set.
            may_be_emptied=lambda w: w.split not in (corpus.train, corpus.val),
        ),
    shell:
        RUN


rule pair:
    """Join a set's two languages, and drop unusable training pairs."""
    input:
        source=paths.source_sentences,
        target=paths.target_sentences,
        of_training=lambda w: (
            [] if w.split == corpus.train else paths.training_pairs.format(target=w.target)
        ),
    output:
        pairs=paths.pairs,
    log:
        paths.log(paths.pairs),
    priority: 2
    conda:
        "../envs/text.yaml"
    resources:
        **needs("pairing"),
    params:
        **stage(
            "corpus.pairing:pair_sentences",
            revision=3,
            work="check",
            cleaning=lambda w: corpus.cleaning if w.split == corpus.train else None,
            allowed=lambda w: corpus.allowed_in(w.split),
            is_tokenizer_chosen="tokenizer" in corpus.model_fields_set,
        ),
    shell:
        RUN


rule annotate:
    """Find each sentence's Entities phrases and each picture's gold boxes."""
    input:
        sentences=paths.source_sentences,
        watched=locations.generated(corpus.entities),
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
            work="check",
            lacks=plan.lacking_entities,
            also_reads=lambda w: locations.entities_files(),
            entities=locations.location(corpus.entities),
            allowed=lambda w: corpus.allowed_in(w.split),
        ),
    shell:
        RUN


rule learn_lexicon:
    """Learn which words Entities masks, for the sentences that it does not cover."""
    input:
        sentences=paths.of_training(paths.source_sentences),
        mentions=paths.of_training(paths.mentions),
        val_sentences=paths.of_val(paths.source_sentences),
        val_mentions=plan.mentions_of(corpus.val),
        watched=plan.spacy_folder(),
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
            revision=2,
            settings=corpus.degradation,
        ),
    shell:
        RUN


rule degrade:
    """Replace the source words that can be seen by masks."""
    input:
        sentences=paths.source_sentences,
        mentions=lambda w: plan.mentions_of(w.split),
        lexicon=plan.mask_lexicon,
        watched=plan.spacy_folder(),
    output:
        degraded=paths.degraded,
    log:
        paths.log(paths.degraded),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage("corpus.degradation.masking:degrade_set", revision=2, settings=corpus.degradation),
    shell:
        RUN
