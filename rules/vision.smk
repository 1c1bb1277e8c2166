from groundmt.vision.extractor import Extractor


rule fetch_detector:
    """Stop at once if detectron2 or its weights are not to be had."""
    input:
        watched=plan.detector_files,
    output:
        weights=out.detector_weights,
    log:
        out.log(out.detector_weights),
    priority: 3
    localrule: True
    conda:
        "../envs/detectron2.yaml"
    params:
        **stage("vision.faster_rcnn:fetch_weights", revision=1, settings=corpus.vision.detectron2),
    shell:
        RUN


rule detect:
    """Find the objects, or the whole-image vector, of one shard of the pictures."""
    input:
        unpack(plan.detection_inputs),
        manifest=out.manifest,
        watched=ancient(lambda w: plan.fetched(plan.extractor(w).model)),
    output:
        objects=out.objects,
    log:
        out.log(out.objects),
    conda:
        lambda w: f"../envs/{'detectron2' if w.extractor == 'detectron2' else 'torch'}.yaml"
    resources:
        **needs("detection", network=True),
    params:
        **stage(
            "vision.detection:detect_shard",
            revision=1,
            folder=plan.sources.location(corpus.pictures),
            extractor=plan.extractor,
            shard=lambda w: int(w.shard),
            shards=corpus.vision.shards,
        ),
    shell:
        RUN


if corpus.bottom_up:

    rule import_bottom_up:
        """Take each picture's objects from bottom-up-attention files."""
        input:
            tsv=[plan.sources.file(name) for name in corpus.bottom_up.tsv],
            labels=plan.sources.location(corpus.bottom_up.labels) or [],
            attributes=plan.sources.location(corpus.bottom_up.attributes) or [],
            image_lists=plan.sources.image_lists,
        output:
            shards=plan.shards("bottom_up"),
        log:
            out.log("objects.bottom_up"),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("merging"),
        params:
            **stage(
                "vision.importing:import_bottom_up",
                revision=1,
                extractor=Extractor.named("bottom_up", corpus.vision),
                missing=corpus.missing,
            ),
        shell:
            RUN


if corpus.pool5:

    rule import_pool5:
        """Take each picture's whole-image vector from WMT17's arrays."""
        input:
            arrays=[plan.sources.file(corpus.pool5, split) for split in corpus.splits],
            image_lists=plan.sources.image_lists,
        output:
            shards=plan.shards("pool5"),
        log:
            out.log("objects.pool5"),
        conda:
            "../envs/text.yaml"
        resources:
            **needs("merging"),
        params:
            **stage(
                "vision.importing:import_pool5",
                revision=1,
                extractor=Extractor.named("pool5", corpus.vision),
            ),
        shell:
            RUN
