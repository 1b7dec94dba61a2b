"""An untrained BERT with a head, of the default model's kind. It is written without torch, which is slow to load."""

import json
from string import ascii_letters, digits

import numpy as np
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer

from clesearch.space import HEAD_IN_FOLDER

LETTERS = ascii_letters + digits + "äöüßÄÖÜ"
WHOLE_WORDS = ["dog", "cat", "Munich", "NATO", "bill", "Bill"]
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WHOLE_WORDS, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
WIDTH, INNER_WIDTH, POSITIONS, DIMENSIONS = 32, 48, 160, 24
LAYERS, HEAD_LAYERS = 3, 2


def save_tiny_model(folder):
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    config = {
        "model_type": "bert",
        "vocab_size": len(TOKENS),
        "hidden_size": WIDTH,
        "hidden_act": "gelu",
        "intermediate_size": INNER_WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-12,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    BertWordPieceTokenizer(vocabulary, lowercase=False).save(str(folder / "tokenizer.json"))
    save_file(_weights(rng), folder / "model.safetensors", {"format": "pt"})
    head = {"centre": _noise(rng, WIDTH) / 10, "matrix": _noise(rng, WIDTH, DIMENSIONS)}
    save_file(head, folder / HEAD_IN_FOLDER, {"layers": str(HEAD_LAYERS)})
    return folder


def _noise(rng, *shape):
    return rng.normal(0, 0.2, shape).astype(np.float32)


def _weights(rng):
    """No bias is 0 and no scale is 1, so that leaving one out shows."""
    tables = {"word": len(TOKENS), "position": POSITIONS, "token_type": 2}
    weights = {f"embeddings.{name}_embeddings.weight": _noise(rng, rows, WIDTH) for name, rows in tables.items()}
    linear, normed = {"pooler.dense": (WIDTH, WIDTH)}, ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            linear[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        linear[f"{layer}.intermediate.dense"] = (INNER_WIDTH, WIDTH)
        linear[f"{layer}.output.dense"] = (WIDTH, INNER_WIDTH)
        normed += [f"{layer}.attention.output", f"{layer}.output"]
    for name, (outputs, inputs) in linear.items():
        weights |= {f"{name}.weight": _noise(rng, outputs, inputs), f"{name}.bias": _noise(rng, outputs)}
    for name in normed:
        weights |= {f"{name}.LayerNorm.weight": 1 + _noise(rng, WIDTH), f"{name}.LayerNorm.bias": _noise(rng, WIDTH)}
    return weights
