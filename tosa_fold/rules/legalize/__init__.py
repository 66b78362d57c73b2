"""Legalizations: rules that replace what a target lacks by ops that it has. The plain full job does not load them."""
