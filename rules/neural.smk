rule train:
    """Train one neural system with one seed."""
    input:
        unpack(training.inputs),
        unpack(lambda w: training.val_inputs(w, prefix="val_")),
        unpack(plan.system_inputs),
        lexicon=plan.lexicon_of_model,
        watched=lambda w: plan.fetched(plan.system(w).pretrained),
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
            revision=7,
            work="training",
            unwatched={
                "provenance": provenance,
                "tensorboard": lambda w: paths.tensorboard.format(**w),
            },
            by_products=["curve", "plot"],
            checkpoint=plan.checkpoint,
            network=lambda w: plan.system(w).network,
            objective=lambda w: plan.system(w).objective,
            training=lambda w: plan.system(w).training,
            pretrained=lambda w: plan.system(w).pretrained,
            fine_tuning=lambda w: plan.system(w).fine_tuning,
            mixed=lambda w: plan.system(w).mixed,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN


rule join:
    """Tune the weights with which a neural system rescores a phrase-based one."""
    input:
        unpack(lambda w: training.val_inputs(w)),
        unpack(plan.system_inputs),
        training_pairs=training.pairs,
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
            "systems.composite.joining:join_systems",
            revision=4,
            work="training",
            unwatched={"provenance": provenance},
            settings=lambda w: plan.system(w).rescoring,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN


rule combine:
    """Make one model of several networks."""
    input:
        unpack(plan.system_inputs),
    output:
        model=directory(paths.model),
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("ensemble"),
    conda:
        torch_env
    resources:
        **needs("decoding"),
    params:
        **stage(
            "neural.ensemble.model:combine_models",
            revision=2,
            work="lasting",
            unwatched={"provenance": provenance, "names": lambda w: plan.system(w).member_names()},
        ),
    shell:
        RUN


rule import_model:
    """Check a stored model folder against the corpus, and copy it."""
    input:
        unpack(plan.system_inputs),
        pairs=lambda w: training.val_inputs(w)["pairs"],
        objects=lambda w: training.val_inputs(w).get("objects", []),
    output:
        model=directory(paths.model),
    log:
        paths.log(paths.model),
    wildcard_constraints:
        system=plan.systems_of_kind("stored"),
    localrule: True
    conda:
        "../envs/text.yaml"
    params:
        **stage(
            "systems.importing:import_model",
            revision=1,
            work="lasting",
            kind=lambda w: plan.system(w).stored_kind,
            trust_code=lambda w: plan.system(w).trust_code,
        ),
    shell:
        RUN
