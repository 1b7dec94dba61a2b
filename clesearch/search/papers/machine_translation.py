"""MT-IR: queries translated by a sequence-to-sequence model. Importing this module loads torch."""

import logging
from collections.abc import Sequence
from pathlib import Path

import langcodes
import regex
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from clesearch.space.hub import has_safetensors, model_folder, quiet_transformers
from clesearch.support.errors import InputError, first_line
from clesearch.support.progress import progress
from clesearch.text.languages import Language
from clesearch.text.words import normalise

log = logging.getLogger(__name__)

_SENTENCE_BREAK = regex.compile(r"(?<=\p{Ll}{3}[.!?])\s+(?=\p{Lu})|(?<=[。！？])|\n")
_PIECE = regex.compile(r"\S.{0,599}(?=\s|$)|\S{1,600}", regex.DOTALL)
_LANGUAGE_TOKEN = regex.compile(r">>(\w+)<<")
_SAME_LANGUAGE = 9  # langcodes puts regional variants at most this far apart
_BATCH = 32
_INSTEAD = "name another with --translator, or give translated topics and their language as --topic-language"


class _Unavailable(InputError):
    """There is no such model, or none with weights that are safe to load."""


class LacksPair(InputError):
    """The model is sound, but is not for these two languages."""


class MachineTranslation:
    def __init__(self, source: Language, target: Language, model: str | None) -> None:
        name = model or f"Helsinki-NLP/opus-mt-{source.code}-{target.code}"
        try:
            self._steps = [_Step(name, source.code, target.code)]
        except _Unavailable as direct:
            family = name.removesuffix(f"-{source.code}-{target.code}")
            if not family.endswith("opus-mt") or "en" in (source.code, target.code):
                raise InputError(f"{direct}; {_INSTEAD}") from None
            first, second = f"{family}-{source.code}-en", f"{family}-en-{target.code}"
            try:
                self._steps = [_Step(first, source.code, "en"), _Step(second, "en", target.code)]
            except _Unavailable as pivot:
                raise InputError(f"{direct}; through English, {pivot}; {_INSTEAD}") from None
            log.warning("%s is not available, so queries go through English, by %s and %s", name, first, second)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        for step in self._steps:
            texts = step(texts)
        return list(texts)


class _Step:
    """One model, for one direction."""

    def __init__(self, name: str, source: str, target: str) -> None:
        folder = _folder_with_weights(name)
        quiet_transformers()
        # From a folder: given a name, transformers asks an outside service to convert weights that are not safetensors.
        options = {"local_files_only": True, "trust_remote_code": False}
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, **options)
            self._model = AutoModelForSeq2SeqLM.from_pretrained(folder, use_safetensors=True, **options)
        except Exception as error:  # each library has its own error for a damaged file
            cause = f"cannot load this as a translation model with safetensors weights ({first_line(error)})"
            raise InputError(f"{cause}; {_INSTEAD}", name) from None
        self._model.eval()
        self._prefix = self._prompt(name, source, target)

    def _prompt(self, name: str, source: str, target: str) -> str:
        """What the model must be told. One that would answer in some other language is refused."""
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        if task := tasks.get(f"translation_{source}_to_{target}"):
            return str(task.get("prefix", ""))
        if any(task.startswith("translation_") for task in tasks):
            raise LacksPair(f"this model does not translate {source} to {target}; {_INSTEAD}", name)
        if hasattr(self._tokenizer, "src_lang"):
            raise InputError(f"models that must be told the source language are not supported; {_INSTEAD}", name)
        tags = [match[1] for token in self._tokenizer.get_vocab() if (match := _LANGUAGE_TOKEN.fullmatch(token))]
        if not tags:
            return ""
        if tag := _tag_for(target, tags):
            return f">>{tag}<< "
        raise LacksPair(f"this model has no >>xxx<< token for {target}, so does not translate to it; {_INSTEAD}", name)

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


def _folder_with_weights(name: str) -> Path:
    try:
        folder = model_folder(name)
    except InputError as error:
        raise _Unavailable(str(error)) from None
    if not has_safetensors(folder):
        raise _Unavailable("has no safetensors weights (transformers' save_pretrained writes a copy that has)", name)
    return folder


def _tag_for(target: str, tags: Sequence[str]) -> str | None:
    """Marian's models spell a language in several ways: `de`, `deu`, `pt_BR`, `cmn_Hans`."""
    distances = {
        tag: langcodes.tag_distance(target, langcodes.standardize_tag(tag, macro=True))
        for tag in sorted(tags)
        if langcodes.tag_is_valid(tag)
    }
    near = [tag for tag, distance in distances.items() if distance <= _SAME_LANGUAGE]
    return min(near, key=distances.__getitem__, default=None)
