"""Answers a question with the decode step that IREE compiled, and fails unless PyTorch picks the same tokens.

usage: python generate.py MODEL_NAME QUESTION

Reads step.vmfb and step.safetensors.
"""

import sys

import iree.runtime as iree
import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

SLOTS = 128  # as in export_decode_step.py

name, question = sys.argv[1:] if len(sys.argv) == 3 else sys.exit(__doc__)
tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name, dtype="float32")
prompt = tokenizer.apply_chat_template([{"role": "user", "content": question}], add_generation_prompt=True).input_ids

runtime, weights = iree.Config("local-task"), iree.ParameterIndex()
weights.load("step.safetensors")
parameters = iree.create_io_parameters_module(runtime.vm_instance, weights.create_provider("model"))
step = iree.load_vm_modules(parameters, iree.VmModule.mmap(runtime.vm_instance, "step.vmfb"), config=runtime)[-1].main

config, tokens = network.config, list(prompt)
cache = np.zeros((config.num_hidden_layers, 2, 1, config.num_key_value_heads, SLOTS, config.head_dim), np.float32)
for position in range(SLOTS):
    logits, entry = step(np.array([[tokens[position]]]), np.array([[position]]), cache)
    cache[..., position, :] = entry.to_host()
    if position + 1 == len(tokens):  # the prompt has been read
        tokens.append(int(logits.to_host().argmax()))
        if tokens[-1] == tokenizer.eos_token_id:
            break
print(tokenizer.decode(tokens[len(prompt) :], skip_special_tokens=True))

expected = network.generate(torch.tensor([prompt]), do_sample=False, max_length=SLOTS + 1)[0]
np.testing.assert_array_equal(tokens, expected)
print(f"PyTorch picks the same {len(tokens) - len(prompt)} tokens")
