"""Stands in for `ethosu.vela.vela`. Transposes are all that costs, and flags say what goes wrong once one has gone."""

import argparse
import os
import time
from pathlib import Path

import numpy as np

import tosa_fold

tosa_fold.fold("module {}", no_fold=True)  # loaded once, and not for each model


def main(arguments):
    parser = argparse.ArgumentParser(prog="vela")
    for flag in ("accelerator-config", "output-format", "output-dir", "config", "system-config", "memory-mode"):
        parser.add_argument(f"--{flag}")
    for flag in ("refuse", "fail", "marker", "record"):
        parser.add_argument(f"--{flag}")
    for flag in ("sram", "flash"):
        parser.add_argument(f"--{flag}", type=int, default=0)
    parser.add_argument("model", type=Path)
    flags = parser.parse_args(arguments)
    print("Network summary")

    text = tosa_fold.fold(flags.model.read_bytes(), no_fold=True)
    transposes = text.count("tosa.transpose ")
    is_rewritten = transposes == 0
    if flags.refuse and flags.refuse in text:
        raise RuntimeError("Non-passthrough operation (Conv2D) could not run on NPU")
    if flags.fail == "always" or (is_rewritten and flags.fail == "crash"):
        os.kill(os.getpid(), 9)
    if is_rewritten and flags.fail == "hang":
        Path(flags.marker).write_text(f"{os.getpid()} {os.getppid()}\n")
        time.sleep(600)
    if flags.record:
        Path(flags.record, str(len(os.listdir(flags.record)))).write_bytes(flags.model.read_bytes())

    folder = Path(flags.output_dir)
    summary = f"feature_map_storage_area,cycles_total\nSRAM,{100 + 1000 * transposes}\n"
    (folder / "model_summary_mock.csv").write_text(summary)
    np.savez(
        folder / "model_vela.npz",
        cmd_data=np.zeros(500, np.uint8),
        weight_data=np.zeros(500 + flags.flash * is_rewritten, np.uint8),
        scratch_shape=[2000 + flags.sram * is_rewritten],
        scratch_fast_shape=[0],
    )
    return 0
