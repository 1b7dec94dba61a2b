"""What scoring reads of a document, as one doc value. Those cost a cluster a tenth as much to fetch as stored texts."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clesearch.index.documents import Documents
from clesearch.support.arrays import Ints

NEW_NUMBERS = "new-numbers.npy"
"""Documents are loaded before their words are counted. This has each word's number in the vocabulary."""

_HEADER = struct.Struct("<IIBB")
"""The fields of `_Header`. The words follow, and then the id."""


class _Header(NamedTuple):
    size: int
    length: int
    title_size: int
    bytes_a_word: int


def packed(documents: Documents, row: int) -> str:
    words = documents.words_of(row)
    width = np.min_scalar_type(words.max(initial=0)).itemsize
    header = _HEADER.pack(*_Header(len(words), documents.lengths[row], documents.title_sizes[row], width))
    return b64encode(header + words.astype(f"<u{width}").tobytes() + documents.docids[row].encode()).decode()


def unpacked(values: Sequence[str], new_numbers: Ints, text_of: Callable[[str], str]) -> Documents:
    docids, words, headers = [], [np.empty(0, np.uint8)], []
    for value in values:
        data = b64decode(value + "==")  # a cluster may leave out the padding
        headers.append(header := _Header._make(_HEADER.unpack_from(data)))
        words.append(np.frombuffer(data, f"<u{header.bytes_a_word}", header.size, _HEADER.size))
        docids.append(data[_HEADER.size + words[-1].nbytes :].decode())
    sizes, lengths, title_sizes, _ = np.array(headers, np.int32).reshape(-1, len(_Header._fields)).T
    tokens, offsets = new_numbers.take(np.concatenate(words)), np.append(0, np.cumsum(sizes))
    return Documents(docids, tokens, offsets, lengths, title_sizes.astype(np.uint8), lambda row: text_of(docids[row]))
