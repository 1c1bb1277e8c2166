# Whatever comes from pictures is made for each set, so that a target needs only its own sets'.
# These rules join the sets' files on request. No other rule reads what they write.

for kind, pattern in {
    "pictures": out.manifest,
    "word_vectors": out.label_vectors,
    "similarity": out.similarity,
    "relevance": out.relevance,
}.items():

    rule:
        name:
            f"gather_{kind}"
        input:
            unpack(lambda w, pattern=pattern: plan.of_each_set(pattern, w)),
        output:
            whole=out.of_all_sets(pattern),
        log:
            out.log(out.of_all_sets(pattern)),
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage("experiments.gathering:gather_sets", revision=1, kind=kind),
        shell:
            RUN


rule gather_objects:
    input:
        unpack(plan.objects.parts_of_shard),
    output:
        whole=out.of_all_sets(out.objects),
    log:
        out.log(out.of_all_sets(out.objects)),
    wildcard_constraints:
        extractor=plan.any_source,
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("experiments.gathering:gather_sets", revision=1, kind="objects"),
    shell:
        RUN
