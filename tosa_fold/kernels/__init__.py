"""What each op computes: NumPy arrays in, arrays out."""

# Loading a module registers its kernels.
from tosa_fold.kernels import conversion, convolution, elementwise, fourier, layout, pooling  # noqa: F401, I001
from tosa_fold.kernels import products, reductions, resize, shapes  # noqa: F401
from tosa_fold.kernels.kernel import KERNELS, Kernel, Result, Tensor
from tosa_fold.kernels.dispatch import run

__all__ = ["KERNELS", "Kernel", "Result", "Tensor", "run"]
