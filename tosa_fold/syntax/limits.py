"""Bounds on the input, far above anything real. docs/syntax.md lists them."""

NESTING = 100  # brackets of any kind inside each other, with aliases expanded
RANK = 64
RESULTS = 1 << 16  # of an op in an unknown custom form, whose text need not list their types
INTEGER_BITS = 4096
LITERAL_LENGTH = 4000  # characters in a number or in an affine expression
ALIAS_SIZE = 16 << 20  # characters that aliases may add to one alias
LOCATION_SIZE = 1 << 20  # characters of one location that is printed without aliases
EXPANSION = 256 << 20  # characters that aliases may add to the file

TOO_DEEP = f"nesting is deeper than the limit of {NESTING} levels"
