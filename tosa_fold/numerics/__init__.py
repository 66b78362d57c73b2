"""Number formats: what the bits of an element mean."""

# glibc keeps freed memory only up to twice the largest piece that was ever freed. Freeing a large one first, untouched,
# spares each block of data from being faulted in anew, which takes several times as long as the work on it.
bytes(1 << 23)
