import os
from pathlib import Path

import pytest
from hypothesis import settings

# The networks here are tiny, and on a busy machine their threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # For the jobs that do get several.

# The slowest start first, so that no worker is left alone with one of them at the end. The two that
# run beside the demo need no BTG, whose loops both workers would otherwise compile.
FIRST = ["test_demo", "test_slurm", "test_installed", "test_recovery", "test_freshness"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    def place(item):
        return [*FIRST, item.path.stem].index(item.path.stem), item.path.parent.name != "workflow"

    items.sort(key=place)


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
