rule embed_words:
    """Embed every distinct word of one set in one language."""
    input:
        sentences=paths.sentences,
        watched=plan.fetched(corpus.grounding.embedding_model),
    output:
        vectors=paths.word_vectors,
    log:
        paths.log(paths.word_vectors),
    conda:
        torch_env
    resources:
        **needs("embedding", network=True),
    params:
        **stage(
            "grounding.embedding:embed_words", revision=1, model=corpus.grounding.embedding_model
        ),
    shell:
        RUN


rule embed_labels:
    """Embed every label that the detector gave in one set."""
    input:
        watched=plan.fetched(corpus.grounding.embedding_model),
        objects=lambda w: plan.objects.shards(corpus.detector, w.split),
    output:
        vectors=paths.label_vectors,
    log:
        paths.log(paths.label_vectors),
    conda:
        torch_env
    resources:
        **needs("embedding", network=True),
    params:
        **stage(
            "grounding.embedding:embed_labels", revision=1, model=corpus.grounding.embedding_model
        ),
    shell:
        RUN


rule measure_similarity:
    """OSS (Eq. 7)."""
    input:
        sentences=paths.source_sentences,
        objects=lambda w: plan.objects.shards(corpus.detector, w.split),
        word_vectors=paths.source_vectors,
        label_vectors=paths.label_vectors,
        degraded=lambda w: paths.degraded.format(split=w.split) if w.words == "degraded" else [],
    output:
        similarity=paths.similarity,
    log:
        paths.log(paths.similarity),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("merging"),
    params:
        **stage("grounding.relevance:measure_similarity", revision=1),
    shell:
        RUN


rule decide_relevance:
    """Gamma, and d (Eq. 8) of the training set."""
    input:
        similarity=paths.similarity,
        objects=lambda w: plan.objects.shards(corpus.detector, corpus.train),
        mentions=plan.mentions_of(corpus.train),
    output:
        relevance=paths.relevance,
    log:
        paths.log(paths.relevance),
    wildcard_constraints:
        split=any_of([corpus.train]),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("merging"),
    params:
        **stage("grounding.threshold:decide_relevance", revision=2, gamma=corpus.grounding.gamma),
    shell:
        RUN


rule apply_gamma:
    """d of val or a test set."""
    input:
        similarity=paths.similarity,
        of_training=lambda w: paths.relevance.format(split=corpus.train, words=w.words),
    output:
        relevance=paths.relevance,
    log:
        paths.log(paths.relevance),
    wildcard_constraints:
        split=any_of(corpus.all_sets[1:]),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("grounding.threshold:apply_gamma", revision=1),
    shell:
        RUN


rule count_target_words:
    """The frequencies of Eq. 13."""
    input:
        pairs=paths.training_pairs,
    output:
        frequencies=paths.frequencies,
    log:
        paths.log(paths.frequencies),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage("grounding.weights:count_target_words", revision=1),
    shell:
        RUN


rule weigh_target_words:
    """TVS and q (Eq. 12, 13)."""
    input:
        pairs=paths.training_pairs,
        degraded=paths.of_training(paths.degraded),
        frequencies=paths.frequencies,
        source_vectors=paths.of_training(paths.source_vectors),
        target_vectors=paths.of_training(paths.target_vectors),
    output:
        weights=paths.word_weights,
    log:
        paths.log(paths.word_weights),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("merging"),
    params:
        **stage("grounding.weights:weigh_target_words", revision=1),
    shell:
        RUN
