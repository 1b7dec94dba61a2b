"""MT-IR: queries translated by a sequence-to-sequence model. Importing this module loads torch."""

from collections.abc import Sequence

import regex
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from clesearch.errors import InputError, first_line
from clesearch.progress import progress
from clesearch.space.hub import quiet_transformers
from clesearch.text.languages import Language
from clesearch.text.words import normalise

_SENTENCE_BREAK = regex.compile(r"(?<=\p{Ll}{3}[.!?])\s+(?=\p{Lu})|(?<=[。！？])|\n")
_PIECE = regex.compile(r"\S.{0,599}(?=\s|$)|\S{1,600}", regex.DOTALL)
_BATCH = 32
_INSTEAD = "name another with --translator, or give translated topics and their language as --topic-language"


class MachineTranslation:
    def __init__(self, source: Language, target: Language, model: str | None) -> None:
        name = model or f"Helsinki-NLP/opus-mt-{source.code}-{target.code}"
        quiet_transformers()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False, use_safetensors=True)
        except Exception as error:  # each library has its own error for a damaged file
            cause = f"cannot load this as a translation model with safetensors weights ({first_line(error)})"
            raise InputError(f"{cause}; {_INSTEAD}", name) from None
        self._model.eval()
        self._prefix = self._prompt(name, source.code, target.code)

    def _prompt(self, name: str, source: str, target: str) -> str:
        """What the model must be told. One that would answer in some other language is refused."""
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        if task := tasks.get(f"translation_{source}_to_{target}"):
            return str(task.get("prefix", ""))
        if any(task.startswith("translation_") for task in tasks):
            raise InputError(f"this model does not translate {source} to {target}; {_INSTEAD}", name)
        if hasattr(self._tokenizer, "src_lang"):
            raise InputError(f"models that need language tokens are not supported; {_INSTEAD}", name)
        return ""

    def __call__(self, texts: Sequence[str]) -> list[str]:
        # Sentence by sentence: such models drop whatever follows the first.
        pieces = [
            [piece for sentence in _SENTENCE_BREAK.split(normalise(text)) for piece in _PIECE.findall(sentence)]
            for text in texts
        ]
        distinct = sorted({piece for query in pieces for piece in query}, key=lambda piece: (len(piece), piece))
        translated: dict[str, str] = {}
        with progress("translating", "sentences", total=len(distinct)) as bar:
            for start in range(0, len(distinct), _BATCH):
                batch = distinct[start : start + _BATCH]
                translated.update(zip(batch, self._translate(batch), strict=True))
                bar.update(len(batch))
        return [" ".join(translated[piece] for piece in text) for text in pieces]

    def _translate(self, sentences: list[str]) -> list[str]:
        inputs = self._tokenizer(
            [self._prefix + text for text in sentences], return_tensors="pt", padding=True, truncation=True
        )
        with torch.inference_mode():
            limit = min(2 * inputs["input_ids"].shape[1] + 10, 500)
            outputs = self._model.generate(**inputs, max_length=limit, do_sample=False)
        return list(self._tokenizer.batch_decode(outputs, skip_special_tokens=True))
