"""Computing ops on constants: which to fold, and how to do it in little memory."""
