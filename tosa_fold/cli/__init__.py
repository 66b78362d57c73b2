"""The `tosa-fold` command."""
