import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from dubio.support.blas import one_blas_thread


def threads():
    return {library["num_threads"] for library in threadpool_info() if "numpy" in library["filepath"]}


def test_overlapping_blocks_have_one_thread_and_give_the_setting_back():
    np.ones((2, 2)) @ np.ones((2, 2))
    with threadpool_limits(2, "blas"):
        before = threads()
        with one_blas_thread:
            with one_blas_thread:
                assert threads() <= {1}
            assert threads() <= {1}
        assert threads() == before
