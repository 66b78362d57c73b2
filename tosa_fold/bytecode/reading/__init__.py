"""Bytecode to the same document that its text gives."""
