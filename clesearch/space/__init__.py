"""Word vectors of several languages that can be compared, and where they come from."""

from pathlib import Path

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SHORT_NAMES = {"default": DEFAULT_ENCODER, "minilm": MINILM}

PINNED_REVISIONS = {
    DEFAULT_ENCODER: "836121a0533e5664b21c7aacc5d22951f2b8b25b",
    MINILM: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The commit that each of these names on Hugging Face stands for, so that all machines get the same vectors."""

HEADS = {DEFAULT_ENCODER: Path(__file__).with_name("labse-1.safetensors")}
"""The head that new indexes use with a model. Indexes refer to it by name, so a better one needs a new name."""
HEAD_IN_FOLDER = "word-head.safetensors"
"""A model's folder may have a head of its own."""
