rule train:
    """Train one neural system with one seed."""
    input:
        unpack(lambda w: plan.source_inputs(w, corpus.train)),
        unpack(lambda w: plan.source_inputs(w, corpus.val, prefix="val_")),
        unpack(plan.system_inputs),
        lexicon=plan.lexicon_of_model,
    output:
        model=directory(paths.model),
        curve=paths.curve,
        plot=paths.curve_plot,
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("ovc"),
    conda:
        torch_env
    threads: plan.threads_of_long_job(workflow.cores)
    resources:
        **needs("training", network=True),
    params:
        **stage(
            "neural.training.stage:train_network",
            revision=5,
            unwatched={
                "provenance": provenance,
                "tensorboard": lambda w: paths.tensorboard.format(**w),
            },
            by_products=["curve", "plot"],
            checkpoint=plan.checkpoint,
            network=lambda w: plan.system(w).network,
            objective=lambda w: plan.system(w).objective,
            training=lambda w: plan.system(w).training,
            mixed=lambda w: plan.system(w).mixed,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN


rule join:
    """Tune the weights with which a neural system rescores a phrase-based one."""
    input:
        unpack(lambda w: plan.source_inputs(w, corpus.val)),
        unpack(plan.system_inputs),
        training_pairs=paths.training_pairs,
        watched=plan.embedder_of_system,
    output:
        model=directory(paths.model),
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("joined"),
    conda:
        torch_env
    resources:
        **needs("decoding", network=True),
    params:
        **stage(
            "systems.rescoring:join_systems",
            revision=3,
            unwatched={"provenance": provenance},
            settings=lambda w: plan.system(w).rescoring,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN
