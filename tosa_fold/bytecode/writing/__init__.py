"""IR to version 4 of the format, the last in which the properties of an op are ordinary attributes."""
