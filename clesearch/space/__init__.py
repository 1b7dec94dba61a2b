"""Word vectors of several languages that can be compared, and where they come from."""

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
