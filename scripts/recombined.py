"""Collections of any size, from real German sentences in new combinations, with a vocabulary that keeps growing."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random

from testbed import COLLECTIONS, Testbed, write_collection

from clesearch.formats.collection import read_collection
from clesearch.formats.qrels import read_qrels

PASSAGE, DOCUMENT = 3, 7
"""In sentences: about 57 and 133 words."""
_NEW_WORD_CHANCE = 0.33


def recombined(testbed: Testbed, size: int, sentences: int) -> Path:
    """It starts with `wikiqa`, whose topics and judgments therefore hold. No judged passage is recombined."""
    path = testbed.work / f"recombined-{size}x{sentences}.jsonl"
    if not path.exists():
        real = dict(read_collection(testbed.data / COLLECTIONS["wikiqa"].documents))
        judged = set(chain(*read_qrels(testbed.data / COLLECTIONS["wikiqa"].qrels).values()))
        pool = [text for _, text in read_collection(testbed.data / COLLECTIONS["europarl-100k-de"].documents)]
        pool += chain(*(re.split(r"(?<=\w{4}\.) ", text) for docid, text in real.items() if docid not in judged))
        write_collection(path, islice(chain(real.items(), _made(pool, sentences)), size))
    return path


def _made(pool: list[str], sentences: int) -> Iterator[tuple[str, str]]:
    rng, nouns = Random(0), sorted(set(re.findall(r"(?<=\w )[A-Z][a-zäöü]{3,8}\b", " ".join(pool))))
    for number in range(1 << 62):
        parts = rng.choices(pool, k=sentences)
        if rng.random() < _NEW_WORD_CHANCE:
            parts.append(rng.choice(nouns) + rng.choice(nouns).lower())
        yield f"made-{number}", " ".join(parts)
