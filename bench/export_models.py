"""Exports the pretrained models of the benchmark as TOSA text. Needs torch, torch-mlir and transformers.

usage: python bench/export_models.py FOLDER
"""

import sys
from pathlib import Path

import torch
import transformers
from torch_mlir import fx

PIXELS = {"pixel_values": torch.zeros(1, 3, 224, 224)}
TOKENS = {"input_ids": torch.ones(1, 128, dtype=torch.int32)}
MASKED_TOKENS = {**TOKENS, "attention_mask": torch.ones(1, 128, dtype=torch.int32)}
CHECKPOINTS = [
    ("minilm", transformers.AutoModel, "sentence-transformers/all-MiniLM-L6-v2", torch.float32, MASKED_TOKENS),
    ("minilm-bf16", transformers.AutoModel, "sentence-transformers/all-MiniLM-L6-v2", torch.bfloat16, MASKED_TOKENS),
    ("resnet50", transformers.AutoModelForImageClassification, "microsoft/resnet-50", torch.float32, PIXELS),
    ("bert", transformers.AutoModel, "google-bert/bert-base-uncased", torch.float32, MASKED_TOKENS),
    ("gpt2", transformers.AutoModelForCausalLM, "distilbert/distilgpt2", torch.float32, TOKENS),
]


class Graph(torch.nn.Module):
    """A network as a function from tensors to its main output."""

    def __init__(self, network, keywords):
        super().__init__()
        self.network, self.keywords = network, keywords
        network.config.use_cache = False
        for path, buffer in list(network.named_buffers()):  # torch-mlir only sees the buffers that are saved
            owner, _, name = path.rpartition(".")
            network.get_submodule(owner).register_buffer(name, buffer, persistent=True)

    def forward(self, *tensors):
        return self.network(**dict(zip(self.keywords, tensors)))[0]


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
    folder.mkdir(parents=True, exist_ok=True)
    for name, loader, checkpoint, dtype, example in CHECKPOINTS:
        network = loader.from_pretrained(checkpoint, dtype=dtype, attn_implementation="eager")
        graph = Graph(network, list(example)).eval().requires_grad_(False)
        (folder / f"{name}.mlir").write_text(str(fx.export_and_import(graph, *example.values(), output_type="tosa")))
