import os
from pathlib import Path

import pytest
from hypothesis import settings

# The networks here are tiny, and on a busy machine their threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # For the jobs that do get several.

# These start first, so that no worker is left alone with one of them at the end.
SLOWEST = "test_demo", "test_slurm", "test_recovery", "test_freshness", "test_installed"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    items.sort(
        key=lambda item: (item.path.stem not in SLOWEST, item.path.parent.name != "workflow")
    )


@pytest.fixture(params=["cpu", "fake cuda", "cuda"])
def device(request, monkeypatch):
    """Each device in turn. The fake one runs the CUDA path on any machine."""
    import torch
    from fake_cuda import fake_cuda

    if request.param == "fake cuda":
        with fake_cuda():
            yield "cuda"
        return
    if request.param == "cuda":
        if not torch.cuda.is_available():
            pytest.skip("PyTorch finds no GPU")
        monkeypatch.setattr(
            torch.backends.cudnn, "allow_tf32", False
        )  # It is too coarse to compare.
    yield request.param


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("GROUNDMT_DATA")
    if not folder:
        pytest.skip("GROUNDMT_DATA does not name a folder of real data (see docs/architecture.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def multi30k(real_data):
    """The tokenised file of a split and language."""
    return lambda split, lang: real_data / f"multi30k/data/task1/tok/{split}.lc.norm.tok.{lang}"
