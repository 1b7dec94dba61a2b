import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from clesearch.support.arrays import load_mapped, save_array


def test_arrays_load_on_several_threads_while_garbage_is_collected(tmp_path):
    """Python 3.11.7's `ast` raises SystemError if a collection lets another thread parse."""
    save_array(tmp_path / "a.npy", np.arange(3))

    def load(depth):
        return load(depth - 1) if depth else load_mapped(tmp_path / "a.npy").tolist()

    def yield_to_others(phase, info):
        time.sleep(1e-5)

    thresholds = gc.get_threshold()
    gc.callbacks.append(yield_to_others)
    gc.set_threshold(1, 1_000_000)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(load, range(40))) == [[0, 1, 2]] * 40
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(yield_to_others)
