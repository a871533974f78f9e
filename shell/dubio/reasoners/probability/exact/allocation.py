"""Keeps the memory that one step frees for the next step to use."""

from functools import cache

import numpy as np

_BLOCK_BYTES = 30_000_000  # glibc ignores a block of over 32 MiB


@cache
def keep_freed_memory() -> None:
    """Allocates and frees one large block, which is never touched.

    glibc hands freed memory back to the system, unless it has seen a larger block freed (see mallopt(3)). A third to
    a half of each step on a tree would go to faulting the same pages in again.
    """
    np.empty(_BLOCK_BYTES, np.uint8)
