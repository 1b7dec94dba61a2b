"""BERT with mean pooling, on torch alone. Importing transformers takes many times as long as encoding a query."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional


def is_plain_bert(folder: Path, modules: Sequence[dict[str, Any]]) -> bool:
    """Whether `Bert` computes what sentence-transformers would."""
    if [module["type"].rpartition(".")[2] for module in modules] != ["Transformer", "Pooling"] or modules[0]["path"]:
        return False
    if not (folder / "model.safetensors").is_file() or not (folder / "tokenizer.json").is_file():
        return False
    config, pooling = _json(folder / "config.json"), _json(folder / modules[1]["path"] / "config.json")
    kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    modes = [name for name, value in pooling.items() if name.startswith("pooling_mode") and value]
    return kind == ("bert", "gelu", "absolute") and modes == ["pooling_mode_mean_tokens"]


def _json(path: Path) -> dict[str, Any]:
    return dict(orjson.loads(path.read_bytes()))


class Bert:
    def __init__(self, folder: Path, device: str) -> None:
        self._config = _json(folder / "config.json")
        stored = load_file(folder / "model.safetensors", device)
        self._weights = {name.removeprefix("bert."): tensor.float() for name, tensor in stored.items()}
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()

    def token_ids(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        self._tokenizer.enable_truncation(max_tokens)
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]

    def __call__(self, ids: torch.Tensor) -> torch.Tensor:
        """Texts × tokens, without padding, to texts × dimensions."""
        weights, (texts, tokens) = self._weights, ids.shape
        x = weights["embeddings.word_embeddings.weight"][ids] + weights["embeddings.token_type_embeddings.weight"][0]
        x = self._normed("embeddings", x + weights["embeddings.position_embeddings.weight"][:tokens])
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            query, key, value = (
                self._linear(f"{layer}.attention.self.{name}", x)
                .view(texts, tokens, self._config["num_attention_heads"], -1)
                .transpose(1, 2)
                for name in ("query", "key", "value")
            )
            attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(x.shape)
            x = self._normed(f"{layer}.attention.output", x + self._linear(f"{layer}.attention.output.dense", attended))
            hidden = functional.gelu(self._linear(f"{layer}.intermediate.dense", x))
            x = self._normed(f"{layer}.output", x + self._linear(f"{layer}.output.dense", hidden))
        return x.mean(dim=1)

    def _linear(self, name: str, x: torch.Tensor) -> torch.Tensor:
        return functional.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _normed(self, name: str, x: torch.Tensor) -> torch.Tensor:
        weight, bias = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._config["layer_norm_eps"])
