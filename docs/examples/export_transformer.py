"""Exports a Hugging Face text encoder as TOSA, with the tokenizer's inputs and PyTorch's result beside it.

usage: python export_transformer.py MODEL_NAME

Writes exported.mlir, expected.npy, the i64 inputs ids.npy and mask.npy, and their i32 copies ids32.npy and mask32.npy.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch_mlir import fx
from transformers import AutoModel, AutoTokenizer

SENTENCES = ["The quick brown fox jumps over the lazy dog.", "This one is padded."]


class Encoder(torch.nn.Module):
    """Takes tensors and returns one, as torch-mlir needs."""

    def __init__(self, name):
        super().__init__()
        self.network = AutoModel.from_pretrained(name, attn_implementation="eager")
        for path, buffer in list(self.network.named_buffers()):  # torch-mlir only sees the buffers that are saved
            owner, _, attribute = path.rpartition(".")
            self.network.get_submodule(owner).register_buffer(attribute, buffer, persistent=True)

    def forward(self, ids, mask):
        return self.network(input_ids=ids, attention_mask=mask).last_hidden_state


name = sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__)
tokens = AutoTokenizer.from_pretrained(name)(SENTENCES, padding="max_length", max_length=32, return_tensors="pt")
inputs = {"ids": tokens["input_ids"], "mask": tokens["attention_mask"]}
encoder = Encoder(name).eval().requires_grad_(False)

Path("exported.mlir").write_text(str(fx.export_and_import(encoder, *inputs.values(), output_type="tosa")))
np.save("expected.npy", encoder(**inputs).numpy())
for stem, tensor in inputs.items():
    np.save(f"{stem}.npy", tensor.numpy())
    np.save(f"{stem}32.npy", tensor.int().numpy())
