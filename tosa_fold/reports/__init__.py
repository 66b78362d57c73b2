"""Telling users what happened. All of it goes to standard error."""
