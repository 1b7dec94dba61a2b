import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from clesearch.support.arrays import load_mapped, save_array


class Garbage:
    """Collecting it lets other threads run."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        time.sleep(1e-4)


def test_arrays_load_on_several_threads_while_garbage_is_collected(tmp_path):
    """Python 3.11.7's `ast` raises SystemError if a collection lets another thread parse."""
    save_array(tmp_path / "a.npy", np.arange(3))

    def load(depth):
        if depth:
            return load(depth - 1)
        Garbage()
        return load_mapped(tmp_path / "a.npy").tolist()

    thresholds = gc.get_threshold()
    gc.set_threshold(20)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(load, [0, 7, 20] * 200)) == [[0, 1, 2]] * 600
    finally:
        gc.set_threshold(*thresholds)
