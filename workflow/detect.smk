# What `groundmt detect --use-conda` runs. It shares the conda environment of the workflow.

from groundmt.pipeline.bridge.gpus import conda_environment
from groundmt.pipeline.bridge.wiring import RUN, stage_params

stage = stage_params(workflow, config["device"])


rule detect_listed:
    """Find the objects in a list of new pictures."""
    log:
        ".snakemake/detect.log",
    conda:
        conda_environment(config["environment"], config["device"])
    resources:
        gpu_shares=1,
    params:
        **stage("vision.detection:detect_listed", revision=1, **config["call"]),
    shell:
        RUN
