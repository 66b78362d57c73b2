"""Constant scales and shifts, as of batch norm or attention, taken into other constants. Rounding changes."""
