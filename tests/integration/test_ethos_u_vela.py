"""Three models through the real Vela, whose command then has to confirm the report.

`bench/export_npu_models.py` wrote the models.
"""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tosa_fold

pytest.importorskip("ethosu.regor")
MODELS = Path(__file__).with_name("npu_models")
SYSTEMS = {
    "ethos-u85-256": ["--system-config=Ethos_U85_SYS_DRAM_Mid", "--memory-mode=Sram_Only"],
    "ethos-u55-128": ["--system-config=Ethos_U55_High_End_Embedded", "--memory-mode=Shared_Sram"],
}


def compiled(model, npu, folder):
    """The cycles, the arena and the flash by Vela's command, or None if it refuses."""
    flags = [f"--accelerator-config={npu}", "--config=Arm/vela.ini", *SYSTEMS[npu], "--output-format=raw"]
    command = [sys.executable, "-m", "ethosu.vela", model, *flags, f"--output-dir={folder}"]
    if subprocess.run(command, capture_output=True).returncode:
        return None
    [summary] = csv.DictReader(next(folder.glob("*summary*.csv")).read_text().splitlines())
    with np.load(next(folder.glob("*.npz"))) as raw:
        return (
            float(summary["cycles_total"]),
            raw["scratch_shape"][0],
            raw["cmd_data"].nbytes + raw["weight_data"].nbytes,
        )


@pytest.mark.parametrize(("name", "npu"), [("focus", "ethos-u85-256"), ("gestures", "ethos-u55-128")])
def test_the_same_bits_in_fewer_cycles(name, npu, tmp_path):
    model, output = MODELS / f"{name}.tosa", tmp_path / "model.tosa"
    report = tosa_fold.fold_file(model, output, target=npu, check=True, threads=3).vela
    before, after = compiled(model, npu, tmp_path / "before"), compiled(output, npu, tmp_path / "after")
    assert (report.before[:3], report.after[:3]) == (before, after)
    assert after[0] < 0.6 * before[0]
    assert after[1] <= before[1]
    assert after[2] <= before[2] + 4096


def test_a_refused_model_compiles_to_the_same_bytes_with_any_number_of_threads(tmp_path):
    model, output, npu = MODELS / "denoiser16.tosa", tmp_path / "model.tosa", "ethos-u55-128"
    report = tosa_fold.fold_file(model, output, target=npu, check=True, threads=3).vela
    assert report.before is compiled(model, npu, tmp_path / "before") is None
    assert report.after[:3] == compiled(output, npu, tmp_path / "after")
    assert tosa_fold.fold(model.read_bytes(), target=npu, emit_flatbuffer=True, threads=1) == output.read_bytes()
