"""Choosing a device, on machines whose GPUs `fake_cuda.driver` describes."""

import os
from pathlib import Path

import pytest
import torch
from fake_cuda import driver, fake_cuda

import groundmt
from groundmt.runtime.devices import choose_device, compute_type, has_kernels, take_device

STORED = Path(__file__).parents[1] / "stored"
V100, A100 = (7, 0), (8, 0)


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("choose", [choose_device, take_device])
@pytest.mark.parametrize(
    ("machine", "fix"),
    [
        ({"cards": [A100, A100], "starts": False}, "driver is too old. Update it"),
        ({"cards": [V100], "built_for": ["sm_75", "compute_120"]}, "card needs sm_70"),
    ],
)
def test_a_gpu_that_cannot_work_is_a_warning_for_auto_and_an_error_for_cuda(
    choose, machine, fix, caplog
):
    with driver(**machine):
        assert choose("auto") == "cpu"
        assert fix in caplog.text
        with pytest.raises(groundmt.InputError, match=fix):
            choose("cuda")


@pytest.mark.parametrize("choose", [choose_device, take_device])
def test_only_a_card_with_kernels_is_chosen_and_no_card_is_no_warning(choose, caplog):
    with driver(cards=[V100, A100]):
        assert (choose("auto"), choose("cpu")) == ("cuda:1", "cpu")
    with driver(cards=[]):
        assert choose("auto") == "cpu"
    assert not caplog.text


@pytest.mark.parametrize(
    ("capability", "built_for", "runs"),
    [
        ((8, 9), ["sm_80", "sm_90"], True),
        ((8, 0), ["sm_75", "sm_86"], False),
        ((12, 0), ["sm_90", "sm_100"], False),
        ((12, 0), ["sm_90a", "compute_90"], True),
        ((9, 0), ["gfx942"], True),
    ],
)
def test_which_builds_run_on_a_card(capability, built_for, runs):
    assert has_kernels(capability, built_for) == runs


def test_bfloat16_follows_the_card_that_is_used():
    with driver(cards=[V100, A100]):
        found = [compute_type("auto", torch.device("cuda", card)) for card in (0, 1)]
    assert found == [torch.float32, torch.bfloat16]


@pytest.mark.parametrize("name", ["ovc-1", "joined-2"])
def test_models_on_two_devices_work_side_by_side_and_change_no_global_state(name, monkeypatch):
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    source, expected = (STORED / f"{name}.tsv").read_text("utf-8").splitlines()[0].split("\t")
    random_state = torch.get_rng_state()
    with fake_cuda(cards=[V100], built_for=["sm_70"]) as card:
        on_card = groundmt.load(STORED / name)
        on_cpu = groundmt.load(STORED / name, device="cpu")
        card.calls.clear()
        assert (on_cpu.translate([source]), card.calls) == ([expected], [])
        assert on_card.translate([source]) == [expected]
        assert "gru_cell" in card.calls
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "0"
    assert torch.equal(torch.get_rng_state(), random_state)
