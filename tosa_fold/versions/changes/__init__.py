"""The differences between versions, a file to a theme. `history` lists them in order."""
