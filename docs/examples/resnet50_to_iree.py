"""ResNet-50 from PyTorch through tosa-fold to IREE, with the result compared against PyTorch's."""

import subprocess
from pathlib import Path

import numpy as np
import torch
from torch_mlir import fx
from transformers import ResNetForImageClassification

import tosa_fold


class Classifier(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.resnet = ResNetForImageClassification.from_pretrained("microsoft/resnet-50")

    def forward(self, pixels):
        return self.resnet(pixels).logits


model, pixels = Classifier().eval().requires_grad_(False), torch.randn(1, 3, 224, 224)
module = fx.export_and_import(model, pixels, output_type="tosa")
Path("resnet50.mlir").write_text(tosa_fold.fold(str(module), target="iree"))

np.save("pixels.npy", pixels.numpy())
target = (
    "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=host"
)
subprocess.run(f"iree-compile resnet50.mlir {target} -o resnet50.vmfb".split(), check=True)
call = "--function=main --input=@pixels.npy --output=@logits.npy"
subprocess.run(f"iree-run-module --module=resnet50.vmfb {call}".split(), check=True)

expected, found = model(pixels).numpy(), np.load("logits.npy")
np.testing.assert_allclose(found, expected, atol=1e-3)
print(f"IREE and PyTorch differ by at most {abs(found - expected).max():.1e}")
