"""How a run hands out GPUs, and what it says before a long detection."""

import os
import re
import subprocess
import sys

import pytest
import yaml
from helpers import PROJECT, build, snakemake, write, write_cipher

from groundmt.pipeline.bridge.gpus import conda_environment

CONFIG = """
corpus: mine
corpora: {mine: {source: en, target: de, image_list: images, pictures: photos}}
network: {embedding: 8, hidden: 8}
training: {epochs: 1}
"""
OPTIONS = "--configfile", "mine.yaml"
MODELS = [f"results/mine/en-de/models/ovc_t/seed{seed}" for seed in (1, 2)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_cipher(tmp_path, dict.fromkeys(["train", "val", "test"], 20))
    write(tmp_path / "images", "".join(f"{line}.png\n" for line in range(20)))
    write(tmp_path / "mine.yaml", CONFIG)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return tmp_path


@pytest.mark.parametrize(
    ("cards", "options", "at_once"),
    [(1, [], 1), (0, [], 2), (1, ["--resources", "gpu_shares=2"], 2)],
)
def test_by_default_a_card_gets_one_job_at_a_time(folder, monkeypatch, cards, options, at_once):
    listing = "GPU 0: Made up (UUID: GPU-1)" if cards else "No devices were found"
    write(folder / "bin/nvidia-smi", f"#!/bin/sh\necho '{listing}'\n").chmod(0o700)
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    output = build(folder, *MODELS, *OPTIONS, *options)
    events = re.findall(r"^localrule (train):|^Finished jobid: \d+ \(Rule: train", output, re.M)
    assert events.index("") == at_once


def test_a_job_that_is_sent_to_a_gpu_partition_fails_without_its_gpu(folder, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = snakemake(folder, MODELS[0], *OPTIONS, "--config", "cluster={gpu_partition: gpu}")
    assert result.returncode != 0
    assert "A GPU was asked for" in result.stdout


@pytest.mark.parametrize(("name", "build"), [("torch", "pytorch-gpu"), ("detectron2", "=cuda*")])
def test_conda_is_made_to_take_the_cuda_build_of_the_same_environment(name, build, monkeypatch):
    monkeypatch.setattr(os, "environ", {})

    def packages(device):
        file = PROJECT / "rules" / conda_environment(name, device)
        return set(map(str, yaml.safe_load(file.read_text())["dependencies"]))

    plain = packages("auto")
    assert not os.environ
    (added,) = packages("cuda") - plain
    assert build in added
    assert plain <= packages("cuda")
    assert os.environ["CONDA_OVERRIDE_CUDA"].startswith("12")


def test_a_long_detection_is_announced_by_a_dry_run_and_by_a_run(folder):
    names = [f"{line}.png" for line in range(1000)]
    for name in names:
        write(folder / "photos" / name, b"")
    write(folder / "images", "\n".join(names))
    shards = (f"results/mine/objects/detectron2/train/shard{n}.parquet" for n in (0, 1))
    arguments = *shards, *OPTIONS
    command = [sys.executable, "-m", "snakemake", "-s", PROJECT / "workflow/Snakefile", "-n"]
    dry = subprocess.run(
        [*command, *arguments], cwd=folder, capture_output=True, text=True, check=True
    )
    notice = r"CPU hours, of which detectron2 takes .* for 1,000 pictures. The alternatives"
    assert re.search(notice, dry.stderr)
    assert re.search(notice, snakemake(folder, *arguments).stdout.partition("localrule")[0])
