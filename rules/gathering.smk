# Artifacts are made for each set, so that a job depends only on the sets that it uses.
# These rules join those of the training set, val and the tests. No other rule reads what they write.

for name, (kind, pattern) in {
    "sentences": ("sentences", paths.sentences),
    "pairs": ("pairs", paths.pairs),
    "mentions": ("mentions", paths.mentions),
    "gold_boxes": ("gold_boxes", paths.gold_boxes),
    "degraded": ("degraded", paths.degraded),
    "masked_words": ("masked_words", paths.masked_words),
    "pictures": ("pictures", paths.manifest),
    "word_vectors": ("word_vectors", paths.word_vectors),
    "label_vectors": ("word_vectors", paths.label_vectors),
    "similarity": ("similarity", paths.similarity),
    "relevance": ("relevance", paths.relevance),
}.items():

    rule:
        name:
            f"gather_{name}"
        input:
            unpack(lambda w, pattern=pattern: plan.of_each_set(pattern, w)),
        output:
            whole=paths.of_all_sets(pattern),
        log:
            paths.log(paths.of_all_sets(pattern)),
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage("storage.gathering:gather_sets", revision=1, kind=kind),
        shell:
            RUN


rule gather_objects:
    input:
        unpack(plan.objects.parts_of_shard),
    output:
        whole=paths.of_all_sets(paths.objects),
    log:
        paths.log(paths.of_all_sets(paths.objects)),
    wildcard_constraints:
        extractor=any_of([*plan.objects.detected_sources, *plan.objects.importers]),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("storage.gathering:gather_sets", revision=1, kind="objects"),
    shell:
        RUN
