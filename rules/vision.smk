objects = plan.objects
detectron2_env = conda_environment("detectron2", plan.device)


rule fetch_detector:
    """Stop at once if detectron2 or its weights are not to be had."""
    input:
        watched=objects.detector_files,
    output:
        weights=out.detector_weights,
    log:
        out.log(out.detector_weights),
    priority: 3
    localrule: True
    conda:
        detectron2_env
    params:
        **stage("vision.faster_rcnn:fetch_weights", revision=1, settings=corpus.vision.detectron2),
    shell:
        RUN


rule count_nouns:
    """Choose the names that `owl` looks for."""
    input:
        sentences=out.source_sentences,
        mentions=out.mentions if objects.nouns_are_from_entities else [],
    output:
        nouns=out.nouns,
    log:
        out.log(out.nouns),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "vision.nouns:count_nouns",
            revision=1,
            most=corpus.vision.owl.nouns,
            words=corpus.vision.owl.words,
        ),
    shell:
        RUN


rule detect:
    """Find the objects, or the whole-image vector, of one shard of one set's pictures."""
    input:
        unpack(objects.detection_inputs),
        manifest=out.manifest,
        watched=ancient(lambda w: plan.fetched(objects.extractor(w.extractor).model)),
    output:
        objects=out.objects,
    log:
        out.log(out.objects),
    conda:
        lambda w: detectron2_env if w.extractor == "detectron2" else torch_env
    resources:
        **needs("detection", network=True),
    params:
        **stage(
            "vision.detection:detect_shard",
            revision=1,
            unwatched={"folders": plan.pictures.folders},
            extractor=lambda w: objects.extractor(w.extractor),
            shard=lambda w: int(w.shard),
            shards=lambda w: objects.shard_count(w.extractor, w.split),
        ),
    shell:
        RUN


for source, (importer, arguments) in objects.importers.items():

    rule:
        """Take one set's features from files that were made elsewhere."""
        name:
            f"import_{source}"
        input:
            unpack(lambda w, source=source: objects.stored_features(source, w.split)),
            image_list=lambda w: plan.sources.image_list(w.split),
        output:
            objects=out.imported(source),
        log:
            out.log(out.imported(source)),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("merging"),
        params:
            **stage(importer, revision=1, extractor=objects.extractor(source), **arguments),
        shell:
            RUN
