"""Prints how far a back end's result is from the expected one, and fails if that is over 0.1% of the largest value.

usage: python compare.py EXPECTED.npy FOUND.npy
"""

import sys

import numpy as np

expected, found = map(np.load, sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
np.testing.assert_allclose(found, expected, rtol=0, atol=1e-3 * abs(expected).max(), strict=True)
print(f"The results differ by at most {abs(found - expected).max():.1e}")
