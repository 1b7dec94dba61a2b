"""What scoring reads of a document, as one doc value. Those cost a cluster a tenth as much to fetch as stored texts."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence

import numpy as np

from clesearch.index.documents import Documents
from clesearch.support.arrays import Ints

NEW_NUMBERS = "new-numbers.npy"
"""Documents are loaded before their words are counted. This has each word's number in the vocabulary."""

_HEADER = struct.Struct("<IIB")  # words, characters, words of the title; then come the words, and the id


def packed(documents: Documents, row: int) -> str:
    words = documents.words_of(row).astype("<i4")
    header = _HEADER.pack(len(words), documents.lengths[row], documents.title_sizes[row])
    return b64encode(header + words.tobytes() + documents.docids[row].encode()).decode()


def unpacked(values: Sequence[str], new_numbers: Ints, text_of: Callable[[str], str]) -> Documents:
    docids, words, headers = [], [], []
    for value in values:
        data = b64decode(value + "==")  # some versions leave out the padding
        headers.append(header := _HEADER.unpack_from(data))
        end = _HEADER.size + 4 * header[0]
        words.append(data[_HEADER.size : end])
        docids.append(data[end:].decode())
    sizes, lengths, title_sizes = np.array(headers, np.int32).reshape(-1, 3).T
    tokens = new_numbers.take(np.frombuffer(b"".join(words), "<i4"))
    offsets = np.append(0, np.cumsum(sizes))
    return Documents(docids, tokens, offsets, lengths, title_sizes.astype(np.uint8), lambda row: text_of(docids[row]))
