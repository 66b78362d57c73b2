"""What each op computes: NumPy arrays in, arrays out."""

from tosa_fold.kernels import (  # noqa: F401  (loading a module registers its kernels)
    conversion,
    convolution,
    elementwise,
    fourier,
    functions,
    layout,
    pooling,
    products,
    reductions,
    resize,
    shapes,
)
from tosa_fold.kernels.kernel import (
    COMPUTES,
    ELEMENTWISE,
    KERNELS,
    MOVES,
    REDUCES,
    VIEW,
    Kernel,
    Nature,
    Result,
    Tensor,
)
from tosa_fold.kernels.running import run

__all__ = [
    "COMPUTES",
    "ELEMENTWISE",
    "KERNELS",
    "MOVES",
    "REDUCES",
    "VIEW",
    "Kernel",
    "Nature",
    "Result",
    "Tensor",
    "run",
]
