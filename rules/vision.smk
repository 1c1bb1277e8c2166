objects, extractor = plan.objects, corpus.vision.extractor


rule fetch_detector:
    """Stop at once if detectron2 or its weights are not to be had."""
    output:
        weights=paths.detector_weights,
    log:
        paths.log(paths.detector_weights),
    priority: 3
    localrule: True
    conda:
        conda_environment("detectron2", plan.device)
    params:
        **stage(
            "vision.networks.faster_rcnn:fetch_weights",
            revision=1,
            also_reads=lambda w: objects.detector("detectron2").own_files(),
            settings=corpus.vision.detectron2,
        ),
    shell:
        RUN


rule count_nouns:
    """Choose the names that `owl` looks for."""
    input:
        sentences=paths.of_training(paths.source_sentences),
        mentions=plan.mentions_of(corpus.train) if objects.detector("owl").reads_entities() else [],
    output:
        nouns=paths.nouns,
    log:
        paths.log(paths.nouns),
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
        manifest=paths.manifest,
        watched=lambda w: plan.fetched(extractor(w.extractor).model),
    output:
        objects=paths.objects,
    log:
        paths.log(paths.objects),
    conda:
        lambda w: conda_environment(objects.detector(w.extractor).environment, plan.device)
    resources:
        **needs("detection", network=True),
    params:
        **stage(
            "vision.detection:detect_shard",
            revision=1,
            work="detection",
            unwatched={"folders": lambda w: plan.locations.picture_folders(w.split)},
            also_reads=lambda w: objects.detector(w.extractor).own_files(),
            extractor=lambda w: extractor(w.extractor),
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
            unpack(lambda w, source=source: objects.importer(source).files(plan.locations, w.split)),
            image_list=lambda w: plan.locations.image_list(w.split)
            or f"the image list of {w.split}",
        output:
            objects=paths.imported(source),
        log:
            paths.log(paths.imported(source)),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("merging"),
        params:
            **stage(importer, revision=1, work="check", extractor=extractor(source), **arguments),
        shell:
            RUN
