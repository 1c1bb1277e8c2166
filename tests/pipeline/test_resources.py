"""What jobs ask a cluster for."""

from helpers import write

from groundmt.config.schema import ClusterSettings
from groundmt.pipeline.resources import JobResources


def test_memory_follows_the_input_and_the_attempt_but_not_the_features(tmp_path):
    file = str(write(tmp_path / "folder/file", b"0" * 2_000_000))
    memory = JobResources(ClusterSettings(scale=0.5))("training")["mem_mb"]
    assert memory(None, {"pairs": "yet to be made", "objects": [file]}, 1) == 4000 / 2
    assert memory(None, {"pairs": file}, 1) == (4000 + 2 * 300) / 2
    assert memory(None, {"model": str(tmp_path)}, 3) == 4 * (4000 + 2 * 300) / 2


def test_the_sort_of_work_may_depend_on_the_job():
    minutes = JobResources(ClusterSettings())(lambda chart: f"{chart}_chart")["runtime"]
    assert minutes("full", {}, 1) > 2 * minutes("linear", {}, 1)


def test_only_a_job_that_runs_a_network_goes_to_the_gpus():
    site = ClusterSettings(account="lab", partition="cpu", gpu_partition="cards")
    asked = JobResources(site)("decoding", lambda system: system == "ovc")
    assert asked["slurm_account"] == "lab"
    assert [asked[key]("ovc") for key in ("slurm_partition", "gpu")] == ["cards", 1]
    assert [asked[key]("btg") for key in ("slurm_partition", "gpu")] == ["cpu", None]


def test_a_run_on_cpus_holds_no_gpu():
    asked = JobResources(ClusterSettings(partition="cpu", gpu_partition="cards"), "cpu")(
        "training", True
    )
    assert (asked["slurm_partition"]("ovc"), "gpu" in asked) == ("cpu", False)


def test_an_account_may_be_a_number():
    assert JobResources(ClusterSettings.parse({"account": 4711}))("text")["slurm_account"] == "4711"
