"""What each op computes: NumPy arrays in, arrays out."""

from tosa_fold.kernels.dispatch import run
from tosa_fold.kernels.kernel import Kernel, Result, Tensor, all_kernels, find_kernel

__all__ = ["Kernel", "Result", "Tensor", "all_kernels", "find_kernel", "run"]
