"""Fit the linear head that turns a model's first layers into word vectors. It needs only the model and wordfreq.

The head is a ridge regression onto the whole model's own outputs for frequent words of all of wordfreq's languages,
less each language's mean. It keeps the strongest directions, and evens them out a little.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import wordfreq
from safetensors.numpy import save_file

from clesearch.space import DEFAULT_ENCODER, HEADS
from clesearch.space.encoder import Encoder
from clesearch.space.hub import model_folder
from clesearch.space.shallow import ShallowBert
from clesearch.support.arrays import Floats, unit

RIDGE = 1.0
WHITENING = 0.25
"""Each direction is scaled by its variance to minus this power."""
COMMON, LISTED = 10_000, 40_000
BATCH = 128


def training_words(per_language: int, seed: int) -> dict[str, str]:
    """Words with their language: a quarter the most frequent, half common ones, and a quarter rare ones."""
    rng, words = random.Random(seed), {}
    for code in sorted(wordfreq.available_languages()):
        quarter = per_language * (6 if code == "en" else 1) // 4
        listed = [word for word in wordfreq.top_n_list(code, LISTED) if not any(map(str.isdigit, word))]
        common, rare = listed[quarter:COMMON], listed[COMMON:]
        for word in listed[:quarter] + rng.sample(common, 2 * quarter) + rng.sample(rare, min(quarter, len(rare))):
            draw = rng.random()
            if draw < (0.5 if code == "de" else 0.25):
                word = word.capitalize()
            elif draw > 0.98:
                word = word.upper()
            words[word] = code
    return words


def fit(inputs: Floats, targets: Floats, dimensions: int) -> dict[str, Floats]:
    centre = inputs.mean(axis=0)
    inputs = (inputs - centre).astype(np.float64)
    matrix = np.linalg.solve(inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1]), inputs.T @ targets)
    variances, axes = np.linalg.eigh(np.cov((inputs @ matrix).T))
    matrix = matrix @ (axes[:, ::-1][:, :dimensions] * variances[::-1][:dimensions] ** -WHITENING)
    return {"centre": centre, "matrix": np.ascontiguousarray(matrix / np.abs(matrix).max(), np.float16)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--model", default=DEFAULT_ENCODER, help="a BERT sentence encoder's name or folder")
    add("--output", type=Path, default=HEADS[DEFAULT_ENCODER])
    add("--layers", type=int, default=3)
    add("--dimensions", type=int, default=256)
    add("--words", type=int, default=600, help="for each language; English gets six times as many")
    add("--seed", type=int, default=0)
    arguments = parser.parse_args()

    folder, language_of = model_folder(arguments.model), training_words(arguments.words, arguments.seed)
    bert = ShallowBert(folder, arguments.layers)
    ids = {word: bert.pieces(word) for word in language_of}
    words = sorted((word for word in ids if ids[word]), key=lambda word: len(ids[word]))
    batches = [words[start : start + BATCH] for start in range(0, len(words), BATCH)]
    inputs = np.concatenate([bert([ids[word] for word in batch]) for batch in batches])

    whole = {}
    for batch, vectors in Encoder(folder, "").encode(words):
        whole.update(zip(batch, unit(vectors), strict=True))
    targets, codes = np.array([whole[word] for word in words]), np.array([language_of[word] for word in words])
    for code in set(language_of.values()):
        targets[codes == code] -= targets[codes == code].mean(axis=0)
    save_file(fit(inputs, targets, arguments.dimensions), arguments.output, {"layers": str(arguments.layers)})
    print(f"fitted on {len(words):,} words: {arguments.output}")


if __name__ == "__main__":
    main()
