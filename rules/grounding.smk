import re


rule embed_words:
    """Embed every distinct word of one language."""
    input:
        sentences=out.sentences,
        watched=ancient(plan.fetched(corpus.grounding.embedding_model)),
    output:
        vectors=out.word_vectors,
    log:
        out.log(out.word_vectors),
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
        watched=ancient(plan.fetched(corpus.grounding.embedding_model)),
        objects=lambda w: plan.objects.shards(corpus.detector, w.split),
    output:
        vectors=out.label_vectors,
    log:
        out.log(out.label_vectors),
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
        sentences=out.source_sentences,
        objects=lambda w: plan.objects.shards(corpus.detector, w.split),
        word_vectors=out.source_vectors,
        label_vectors=out.label_vectors,
        degraded=lambda w: out.degraded if w.words == "degraded" else [],
    output:
        similarity=out.similarity,
    log:
        out.log(out.similarity),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("merging"),
    params:
        **stage("grounding.relevance:measure_similarity", revision=1, split=lambda w: w.split),
    shell:
        RUN


rule decide_relevance:
    """Gamma, and d (Eq. 8) of the training set."""
    input:
        similarity=out.similarity,
        objects=lambda w: plan.objects.shards(corpus.detector, corpus.train),
        mentions=out.mentions if corpus.entities else [],
    output:
        relevance=out.relevance,
    log:
        out.log(out.relevance),
    wildcard_constraints:
        split=re.escape(corpus.train),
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
        similarity=out.similarity,
        of_training=lambda w: out.relevance.format(split=corpus.train, words=w.words),
    output:
        relevance=out.relevance,
    log:
        out.log(out.relevance),
    wildcard_constraints:
        split=plan.val_or_test,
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
        pairs=out.pairs,
    output:
        frequencies=out.frequencies,
    log:
        out.log(out.frequencies),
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
        pairs=out.pairs,
        degraded=out.degraded,
        frequencies=out.frequencies,
        source_vectors=out.source_vectors,
        target_vectors=out.target_vectors,
    output:
        weights=out.word_weights,
    log:
        out.log(out.word_weights),
    conda:
        "../envs/text.yaml"
    resources:
        **needs("merging"),
    params:
        **stage("grounding.weights:weigh_target_words", revision=1),
    shell:
        RUN
