# Whatever comes from pictures is made for each set, so that a target needs only its own sets'.
# These rules join the sets' files on request. No other rule reads what they write.

for kind, pattern in {
    "pictures": paths.manifest,
    "word_vectors": paths.label_vectors,
    "similarity": paths.similarity,
    "relevance": paths.relevance,
}.items():

    rule:
        name:
            f"gather_{kind}"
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
