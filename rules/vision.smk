from groundmt.vision.extractor import Extractor


rule detect:
    """Find the objects, or the whole-image vector, of one shard of the pictures."""
    input:
        manifest=out.manifest,
        gold_boxes=lambda w: out.gold_boxes if w.extractor == "boxes" else [],
    output:
        objects=out.objects,
    log:
        out.log(out.objects),
    conda:
        "../envs/torch.yaml"
    resources:
        gpu_shares=1,
    params:
        **stage(
            "vision.detection:detect_shard",
            revision=1,
            folder=plan.sources.location(corpus.pictures),
            extractor=lambda w: Extractor.named(w.extractor, corpus.vision),
            shard=lambda w: int(w.shard),
            shards=corpus.vision.shards,
        ),
    shell:
        RUN
