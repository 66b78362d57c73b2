"""Rules that say with what a target has what it lacks. Only `--target` and its kindred passes load them."""
