"""Text to IR: the methods that the rules of the grammar name, a class for each of its sections."""
