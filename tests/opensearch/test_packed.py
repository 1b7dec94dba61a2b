import numpy as np

from clesearch.cluster.packed import packed, unpacked
from clesearch.index.documents import Documents


def test_documents_come_back_with_their_words_numbered_anew():
    tokens, offsets = np.array([255, 3, 256, 70_000, 1], np.int32), np.array([0, 2, 2, 3, 5])
    ids, lengths, titles = (
        ["a", "leer", "straße/文", "d"],
        np.array([9, 0, 100_000, 4]),
        np.array([1, 0, 0, 2], np.uint8),
    )
    values = [packed(Documents(ids, tokens, offsets, lengths, titles), row).rstrip("=") for row in range(4)]
    found = unpacked(values, np.arange(70_001, dtype=np.int32)[::-1], str.upper)
    assert (found.docids, found.text(1)) == (ids, "LEER")
    assert np.array_equal(found.tokens, 70_000 - tokens) and np.array_equal(found.offsets, offsets)
    assert np.array_equal(found.lengths, lengths) and np.array_equal(found.title_sizes, titles)
    assert not len(unpacked([], np.arange(3), str))
