"""A project keeps to the commit of a hub model that it first used."""

import pytest
from helpers import write
from PIL import Image
from workflow.project import Project
from workflow.random_edits import save_tiny_resnet

from groundmt.storage.schemas.pictures import OBJECTS

SHARD = "results/mine/objects/image/{}/shard0.parquet"


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a new commit of the model in a cache, as another project's download would."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def new_commit(number):
        repository, commit = tmp_path / "cache/models--lab--resnet", str(number) * 40
        save_tiny_resnet(repository / "snapshots" / commit, number)
        write(repository / "refs/main", commit)
        return commit

    return new_commit


def test_a_later_job_loads_the_first_commit_until_the_download_is_forced(tmp_path, publish):
    project = Project(tmp_path, train=3, val=3, test=3)
    project.is_quick = False  # The warm Python has already chosen its cache.
    Image.new("RGB", (32, 32), "red").save(write(tmp_path / "photos/1.png", b""))
    project.write_lines("images", ["1.png"] * 3)
    vision = {"resnet_model": "lab/resnet", "resnet_size": 32}
    project.set({"image_list": "images", "pictures": "photos"}, vision=vision)

    def detected(split, *options):
        project.run(SHARD.format(split), *options)
        shard = tmp_path / SHARD.format(split)
        return OBJECTS.about(shard)["extractor"]["revision"], list(OBJECTS.read(shard)[0].features)

    first = publish(1)
    revision, features = detected("train")
    second = publish(2)
    assert (revision, detected("val")) == (first, (first, features))
    revision, new = detected("val", "--forcerun", "fetch_model")
    assert (revision, new != features) == (second, True)
