"""The first layers of a BERT model, on NumPy alone, applied to single words and short phrases."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from clesearch.space.pieces import WordPieces
from clesearch.support.arrays import Floats, Ints, unit

_BLOCK_ROWS, _ROW_STEP, _MARGIN = 256, 16, 8
_DTYPES = {"F32": np.float32, "F16": np.float16}

Product = Callable[[Floats, Floats], Floats]


class _Context(NamedTuple):
    """The keys and values of [CLS] and [SEP] in one layer, as heads × 2 × size."""

    keys: Floats
    values: Floats


class _Group(NamedTuple):
    """Texts of one length, whose tokens are consecutive rows."""

    rows: slice
    length: int


class ShallowBert:
    """A text's vector is the mean of its own tokens after a few layers, at length 1.

    [CLS] and [SEP] would be half of a word's tokens. So they are not run for each text: the others attend to the keys
    and values that those two have around [MASK].
    """

    def __init__(self, folder: Path, layers: int) -> None:
        config = orjson.loads((folder / "config.json").read_bytes())
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.width: int = config["hidden_size"]
        self._weights = mapped_tensors(folder / "model.safetensors")
        self.pieces = WordPieces(folder / "tokenizer.json")
        self._product: Product = steady_product
        self._contexts = self._special_contexts(layers)

    def multiplying_by(self, product: Product) -> "ShallowBert":
        """The same model, with another way to work out `rows @ weights.T`."""
        other = copy(self)
        other._product = product
        return other

    def __call__(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Each has at least one token, and those of one length stand together."""
        groups, start = [], 0
        for length, same in groupby(map(len, texts)):
            stop = start + length * len(list(same))
            groups.append(_Group(slice(start, stop), length))
            start = stop
        ids = np.array([number for text in texts for number in text])
        positions = np.array([place for text in texts for place in range(1, len(text) + 1)])
        x = self._embedded(ids, positions)
        for number, context in enumerate(self._contexts):
            x = self._layer(number, x, groups, context)
        means = [x[group.rows].reshape(-1, group.length, x.shape[1]).mean(axis=1) for group in groups]
        return unit(np.concatenate(means))

    def _special_contexts(self, layers: int) -> list[_Context]:
        ids = np.array([self.pieces.numbers[name] for name in ("[CLS]", "[MASK]", "[SEP]")])
        x, contexts = self._embedded(ids, np.arange(3)), []
        for number in range(layers):
            keys, values = (self._projected(number, name, x)[[0, 2]].swapaxes(0, 1) for name in ("key", "value"))
            contexts.append(_Context(keys, values))
            if number + 1 < layers:
                x = self._layer(number, x, [_Group(slice(0, 3), 3)], _Context(keys[:, :0], values[:, :0]))
        return contexts

    def _embedded(self, ids: Ints, positions: Ints) -> Floats:
        words, places, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        return self._normed("embeddings", words[ids] + places[positions] + types[0])

    def _layer(self, number: int, x: Floats, groups: Sequence[_Group], context: _Context) -> Floats:
        layer = f"encoder.layer.{number}"
        queries, keys, values = (self._projected(number, name, x) for name in ("query", "key", "value"))
        attended = np.zeros_like(queries)
        for rows, length in groups:
            query, key, value = (
                part[rows].reshape(-1, length, *part.shape[1:]).swapaxes(1, 2) for part in (queries, keys, values)
            )
            scores = np.concatenate([query @ key.swapaxes(2, 3), query @ context.keys.swapaxes(1, 2)], axis=3)
            scores *= np.float32(query.shape[3] ** -0.5)
            shares = np.exp(scores - scores.max(axis=3, keepdims=True))
            shares /= shares.sum(axis=3, keepdims=True)
            mixed = shares[..., :length] @ value + shares[..., length:] @ context.values
            attended[rows] = mixed.swapaxes(1, 2).reshape(-1, *queries.shape[1:])
        x += self._linear(f"{layer}.attention.output.dense", attended.reshape(x.shape))
        x = self._normed(f"{layer}.attention.output", x)
        x += self._linear(f"{layer}.output.dense", gelu(self._linear(f"{layer}.intermediate.dense", x)))
        return self._normed(f"{layer}.output", x)

    def _projected(self, number: int, name: str, x: Floats) -> Floats:
        """Tokens × heads × size."""
        return self._linear(f"encoder.layer.{number}.attention.self.{name}", x).reshape(len(x), self._heads, -1)

    def _linear(self, name: str, x: Floats) -> Floats:
        result = self._product(x, self._weights[f"{name}.weight"])
        result += self._weights[f"{name}.bias"]
        return result

    def _normed(self, name: str, x: Floats) -> Floats:
        """In place."""
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt(np.vecdot(x, x) / x.shape[1] + np.float32(self._epsilon))[:, None]
        x *= self._weights[f"{name}.LayerNorm.weight"]
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


def gelu(x: Floats) -> Floats:
    """By the tanh formula of Hendrycks and Gimpel (2016), which is within 0.0005 and several times as fast as erf."""
    result = x * x
    result *= np.float32(0.0356774081)
    result += np.float32(0.7978845608)
    result *= x
    np.tanh(result, out=result)
    result += 1
    result *= x
    result *= np.float32(0.5)
    return result


def steady_product(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights.T`, in which not even the last bit of a row's result depends on the other rows.

    OpenBLAS's AVX2 kernel rounds a row of the left factor by its place. Of the right factor it treats only the first
    and last columns of a block differently, so the rows go there, between margins of zeros.
    """
    result = np.empty((len(rows), len(weights)), np.float32)
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        padded = np.pad(block, ((_MARGIN, _MARGIN + -len(block) % _ROW_STEP), (0, 0)))
        result[start : start + len(block)] = (weights @ padded.T).T[_MARGIN : _MARGIN + len(block)]
    return result


def mapped_tensors(path: Path) -> dict[str, Floats]:
    """A safetensors file's float arrays, memory-mapped. Its own library would copy the whole token table."""
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int(content[:8].view("<u8")[0])
    tensors = {}
    for name, entry in orjson.loads(content[8:start].tobytes()).items():
        if entry.get("dtype") in _DTYPES:
            first, last = entry["data_offsets"]
            values = content[start + first : start + last].view(_DTYPES[entry["dtype"]])
            tensors[name.removeprefix("bert.")] = values.reshape(entry["shape"])
    return tensors
