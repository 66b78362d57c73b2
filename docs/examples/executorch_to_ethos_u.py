"""A PyTorch model through ExecuTorch to a `.pte` for an Ethos-U85, with tosa-fold between the partitioner and Vela."""

from pathlib import Path
from unittest.mock import patch

import torch
from executorch.backends.arm.ethosu import EthosUCompileSpec, EthosUPartitioner, backend
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from torch import nn
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

import tosa_fold

TARGET = "ethos-u85-256"
vela_compile = backend.vela_compile


def fold_and_compile(flatbuffer, flags, **keywords):
    """Takes the place of ExecuTorch's call of Vela, which has no hook. The search gets the same flags."""
    Path("exported.tosa").write_bytes(flatbuffer)
    vela_flags = " ".join(flags).split()  # ExecuTorch lets one string hold several
    report = tosa_fold.fold_file("exported.tosa", "folded.tosa", target=TARGET, vela_flags=vela_flags).vela
    print(f"Vela's estimate before: {report.before}\nVela's estimate after: {report.after}")
    return vela_compile(Path("folded.tosa").read_bytes(), flags, **keywords)


model = nn.Sequential(nn.Conv2d(3, 32, 4, stride=4), nn.ReLU(), nn.ConvTranspose2d(32, 8, 2, stride=2)).eval()
example = (torch.randn(1, 3, 64, 64),)

spec = EthosUCompileSpec(TARGET)
quantizer = EthosUQuantizer(spec)
quantizer.set_global(get_symmetric_quantization_config())
observed = prepare_pt2e(torch.export.export(model, example).module(check_guards=False), quantizer)
observed(*example)  # calibrate with real data here
quantized = torch.export.export(convert_pt2e(observed), example)

with patch.object(backend, "vela_compile", fold_and_compile):
    lowered = to_edge_transform_and_lower(
        quantized, partitioner=[EthosUPartitioner(spec)], compile_config=EdgeCompileConfig(_check_ir_validity=False)
    )
Path("model.pte").write_bytes(lowered.to_executorch().buffer)
