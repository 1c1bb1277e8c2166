# For systems with `train_on`. A mixture of sets stands in paths where one set would.

mixed, any_mixture = paths.of_mixture("{split}"), any_of(plan.mixtures)


rule translate_forwards:
    """Give a monolingual set its other side."""
    input:
        unpack(training.teacher_inputs),
    output:
        sentences=paths.sentences,
    log:
        paths.log(paths.sentences),
    wildcard_constraints:
        split=any_of(training.translated_sets(backwards=False)),
        lang=any_of(corpus.all_targets),
    conda:
        torch_env
    resources:
        **needs("translating", lambda w: plan.systems[training.teacher(w)].traits.runs_network),
    params:
        **stage(
            "evaluation.monolingual:translate_monolingual",
            revision=2,
            work="lasting",
            side=lambda w: "source" if w.lang == corpus.source else "target",
            search=lambda w: plan.systems[training.teacher(w)].traits.search,
            max_words=corpus.cleaning.max_words,
            protect=corpus.protect,
        ),
    shell:
        RUN


use rule translate_forwards as translate_backwards with:
    wildcard_constraints:
        split=any_of(training.translated_sets(backwards=True)),
        lang=any_of([corpus.source]),


ruleorder: translate_forwards > translate_backwards > tokenize


rule mix_sets:
    """Clean and gather the pairs of the sets that a system trains on."""
    input:
        parts=lambda w: training.parts(paths.pairs, w),
    output:
        pairs=paths.pairs,
    log:
        paths.log(paths.pairs),
    wildcard_constraints:
        split=any_mixture,
    conda:
        "../envs/text.yaml"
    resources:
        **needs("text"),
    params:
        **stage(
            "corpus.mixtures.stage:mix_sets",
            revision=1,
            weights=lambda w: training.mixture(w).weights,
            backwards=lambda w: training.mixture(w).backwards,
            cleaning=training.cleaning,
        ),
    shell:
        RUN


for kind, pattern in {
    "degraded": paths.degraded,
    "word_vectors": paths.word_vectors,
    "relevance": paths.relevance,
}.items():

    rule:
        name:
            f"mix_{kind}"
        input:
            parts=partial(training.parts, pattern),
        output:
            whole=pattern,
        log:
            paths.log(pattern),
        wildcard_constraints:
            split=any_mixture,
        localrule: True
        conda:
            "../envs/text.yaml"
        params:
            **stage("corpus.mixtures.gathering:gather_sets", revision=1, kind=kind),
        shell:
            RUN


# What is learned from the training set is learned from a mixture by the same rules.


use rule count_target_words as count_mixed_words with:
    input:
        pairs=mixed.training_pairs,
    output:
        frequencies=mixed.frequencies,
    log:
        paths.log(mixed.frequencies),
    wildcard_constraints:
        split=any_mixture,


use rule weigh_target_words as weigh_mixed_words with:
    input:
        pairs=mixed.training_pairs,
        degraded=paths.degraded,
        frequencies=mixed.frequencies,
        source_vectors=paths.source_vectors,
        target_vectors=paths.target_vectors,
    output:
        weights=mixed.word_weights,
    log:
        paths.log(mixed.word_weights),
    wildcard_constraints:
        split=any_mixture,


use rule degrade_pairs as degrade_mixed_pairs with:
    input:
        pairs=mixed.training_pairs,
        degraded=paths.degraded,
    output:
        degraded_pairs=mixed.degraded_pairs,
    log:
        paths.log(mixed.degraded_pairs),
    wildcard_constraints:
        split=any_mixture,


use rule estimate_class_model as estimate_mixed_class_model with:
    input:
        pairs=mixed.training_pairs,
        monolingual=training.further_target_text,
    output:
        word_classes=mixed.word_classes,
        class_ngrams=mixed.class_ngrams,
    log:
        paths.log(mixed.class_ngrams),
    wildcard_constraints:
        split=any_mixture,


if not corpus.links:

    use rule align as align_mixture with:
        input:
            pairs=mixed.training_pairs,
        output:
            links=mixed.links,
        log:
            paths.log(mixed.links),
        wildcard_constraints:
            split=any_mixture,


if not corpus.arpa:

    use rule estimate_language_model as estimate_mixed_language_model with:
        input:
            pairs=mixed.training_pairs,
            monolingual=training.further_target_text,
        output:
            ngrams=mixed.ngrams,
        log:
            paths.log(mixed.ngrams),
        wildcard_constraints:
            split=any_mixture,
