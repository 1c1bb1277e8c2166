rule train:
    """Train one neural system with one seed."""
    input:
        unpack(plan.training_inputs),
    output:
        model=directory(out.model),
        curve=out.curve,
        plot=out.curve_plot,
    log:
        out.log(out.model),
    wildcard_constraints:
        system=plan.systems_of_kind("ovc"),
    conda:
        "../envs/torch.yaml"
    threads: plan.threads_of_long_job(workflow.cores)
    resources:
        gpu_shares=1,
    params:
        **stage(
            "neural.stage:train_network",
            revision=2,
            checkpoint=plan.checkpoint,
            val=corpus.val,
            network=lambda w: plan.system(w).network,
            objective=lambda w: plan.system(w).objective,
            training=lambda w: plan.system(w).training,
            seed=lambda w: int(w.seed),
        ),
    shell:
        RUN
