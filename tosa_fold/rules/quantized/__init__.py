"""Rewrites of quantized models, and of the ops that quantize and dequantize."""
