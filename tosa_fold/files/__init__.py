"""Getting bytes in and out: weights stay in the input file until the output needs them."""
