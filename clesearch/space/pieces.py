"""BERT's word pieces, found in a plain dictionary.

`tokenizers` takes a second to build its own table of LaBSE's half a million, and a query needs a handful.
"""

from pathlib import Path

import orjson
from tokenizers import Tokenizer

MAX_TOKENS = 30


class WordPieces:
    def __init__(self, path: Path) -> None:
        """`path` is a `tokenizer.json`."""
        stored = orjson.loads(path.read_bytes())
        model = stored["model"]
        if model["type"] != "WordPiece":
            raise ValueError(f"its tokenizer is {model['type']}, not WordPiece")
        self.numbers: dict[str, int] = model["vocab"]
        self._prefix, self._longest_word = model["continuing_subword_prefix"], model["max_input_chars_per_word"]
        rules = Tokenizer.from_str(orjson.dumps(stored | {"model": model | {"vocab": {}}}).decode())
        self._normalise = rules.normalizer.normalize_str if rules.normalizer else str
        self._split = rules.pre_tokenizer.pre_tokenize_str

    def __call__(self, text: str) -> list[int]:
        """Without the words that the vocabulary cannot spell, which would make all texts of an unknown script alike."""
        numbers = []
        for word, _ in self._split(self._normalise(text)):
            numbers += self._of_word(word)
        return numbers[:MAX_TOKENS]

    def _of_word(self, word: str) -> list[int]:
        """From the left, always the longest piece that fits (Wu et al. 2016)."""
        if len(word) > self._longest_word:
            return []
        numbers, rest, least = [], word, 0
        while len(rest) > least:
            end = len(rest)
            while end > least and rest[:end] not in self.numbers:
                end -= 1
            if end == least:
                return []
            numbers.append(self.numbers[rest[:end]])
            rest, least = self._prefix + rest[end:], len(self._prefix)
        return numbers
