"""Exports one step of a Hugging Face language model as TOSA, with its KV cache as an argument.

usage: python export_decode_step.py MODEL_NAME

Writes exported-step.mlir.
"""

import sys
from pathlib import Path

import torch
from torch_mlir import fx
from transformers import AutoModelForCausalLM, DynamicCache

SLOTS = 128  # shapes are static, so the cache has a fixed length and a mask hides its empty slots


class Step(torch.nn.Module):
    """Returns the logits after a token, and the keys and values that the caller stores at its position."""

    def __init__(self, name):
        super().__init__()
        self.network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, attn_implementation="eager")
        for path, buffer in list(self.network.named_buffers()):  # torch-mlir only sees the buffers that are saved
            owner, _, attribute = path.rpartition(".")
            self.network.get_submodule(owner).register_buffer(attribute, buffer, persistent=True)

    def forward(self, token, position, cache):
        past = DynamicCache([(layer[0], layer[1]) for layer in cache])
        slots = torch.arange(SLOTS + 1)
        mask = (slots < position) | (slots == SLOTS)  # the token itself comes after the cache
        logits = self.network(token, attention_mask=mask, position_ids=position, past_key_values=past).logits
        entry = [torch.stack([layer.keys[:, :, -1], layer.values[:, :, -1]]) for layer in past.layers]
        return logits, torch.stack(entry)


step = Step(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__)).eval().requires_grad_(False)
config = step.network.config
cache = torch.zeros(config.num_hidden_layers, 2, 1, config.num_key_value_heads, SLOTS, config.head_dim)
module = fx.export_and_import(step, torch.tensor([[1]]), torch.tensor([[0]]), cache, output_type="tosa")
with Path("exported-step.mlir").open("wb") as file:
    module.operation.print(file=file, binary=True)
