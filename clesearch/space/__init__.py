"""Word vectors of several languages that can be compared, and where they come from."""

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PINNED_REVISIONS = {
    DEFAULT_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The commit that each of these names on Hugging Face stands for, so that all machines get the same vectors."""
