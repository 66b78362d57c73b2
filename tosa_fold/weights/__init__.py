"""`--weights`: large constants as IREE's parameters, in a file of their own."""
