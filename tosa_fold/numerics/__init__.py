"""Number formats: what the bits of an element mean."""
