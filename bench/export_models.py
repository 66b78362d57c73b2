"""Exports the pretrained models of the benchmark as TOSA text. Needs torch, torch-mlir and transformers.

usage: python bench/export_models.py FOLDER [NAME...]
"""

import sys
from pathlib import Path

import torch
import transformers
from torch_mlir import fx

PIXELS = {"pixel_values": torch.zeros(1, 3, 224, 224)}
TOKENS = {"input_ids": torch.ones(1, 128, dtype=torch.int32)}
MASKED_TOKENS = {**TOKENS, "attention_mask": torch.ones(1, 128, dtype=torch.int32)}
LARGER_PIXELS = {"pixel_values": torch.zeros(1, 3, 256, 256), "interpolate_pos_encoding": True}
ENCODER, CLASSIFIER = transformers.AutoModel, transformers.AutoModelForImageClassification
CHECKPOINTS = {
    "minilm": (ENCODER, "sentence-transformers/all-MiniLM-L6-v2", torch.float32, MASKED_TOKENS),
    "minilm-bf16": (ENCODER, "sentence-transformers/all-MiniLM-L6-v2", torch.bfloat16, MASKED_TOKENS),
    "minilm-l12": (ENCODER, "sentence-transformers/all-MiniLM-L12-v2", torch.float32, MASKED_TOKENS),
    "resnet50": (CLASSIFIER, "microsoft/resnet-50", torch.float32, PIXELS),
    "bert": (ENCODER, "google-bert/bert-base-uncased", torch.float32, MASKED_TOKENS),
    "gpt2": (transformers.AutoModelForCausalLM, "distilbert/distilgpt2", torch.float32, TOKENS),
    "dinov2-small": (ENCODER, "facebook/dinov2-small", torch.float32, PIXELS),
    "vit-base-resized": (CLASSIFIER, "google/vit-base-patch16-224", torch.float32, LARGER_PIXELS),
}
NAMES = [*CHECKPOINTS, "llama32"]


class Graph(torch.nn.Module):
    """A network as a function from tensors to its main output."""

    def __init__(self, network, keywords, settings):
        super().__init__()
        self.network, self.keywords, self.settings = network, keywords, settings
        network.config.use_cache = False
        for path, buffer in list(network.named_buffers()):  # torch-mlir only sees the buffers that are saved
            owner, _, name = path.rpartition(".")
            network.get_submodule(owner).register_buffer(name, buffer, persistent=True)

    def forward(self, *tensors):
        return self.network(**dict(zip(self.keywords, tensors)), **self.settings)[0]


def small_llama():
    """32 layers with small random weights. No gain is 1, so that none folds away."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "head_dim": 16, "vocab_size": 64}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    network = transformers.LlamaForCausalLM(transformers.LlamaConfig(num_hidden_layers=32, **sizes, **heads))
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return network, {name: torch.ones(1, 12, dtype=torch.int64) for name in MASKED_TOKENS}


def pretrained(name):
    loader, checkpoint, dtype, example = CHECKPOINTS[name]
    return loader.from_pretrained(checkpoint, dtype=dtype, attn_implementation="eager"), example


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] and set(sys.argv[2:]) <= set(NAMES) else sys.exit(__doc__))
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or NAMES:
        network, example = pretrained(name) if name in CHECKPOINTS else small_llama()
        tensors = {key: value for key, value in example.items() if torch.is_tensor(value)}
        settings = {key: value for key, value in example.items() if key not in tensors}
        graph = Graph(network, list(tensors), settings).eval().requires_grad_(False)
        (folder / f"{name}.mlir").write_text(str(fx.export_and_import(graph, *tensors.values(), output_type="tosa")))
