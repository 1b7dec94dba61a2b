"""From a configuration to the steps behind each cell."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from clesearch.experiment.config import Config, Model, Pair, Space
from clesearch.experiment.inputs import Inputs, Source, digest_of, shown
from clesearch.experiment.results import Row
from clesearch.experiment.steps import Step, as_argv, key_of, module_of, parse
from clesearch.formats.lines import known_encoding
from clesearch.formats.topics import topic_fields
from clesearch.index import NO_SPACE
from clesearch.search.models import MODELS
from clesearch.support.errors import InputError
from clesearch.text.languages import find_language

_ALIGN_FILES = ("source-vectors", "target-vectors", "source-documents", "target-documents", "dictionary")
_EUROPARL_FILES = ("folder", "source", "target", "source-pivot", "target-pivot")
_FETCHED = ("fasttext", "fasttext-aligned")
_SET_BY_THE_GRID = {"index", "topics", "query", "output", "space", "topic-language", "explain", "help", "overwrite"}
_DEFAULT_SPACE = Space.model_validate({"name": "default", "use": "default"})


@dataclass(frozen=True)
class Job:
    """One cell: `steps`, and then `eval` with these flags."""

    kind: Literal["retrieval", "lexicon", "curves"]
    pair: str
    row: Row
    steps: tuple[Step, ...]
    scoring: Mapping[str, Any]
    spaces: Sequence[Source]
    lambda_: float | None = None


@dataclass(frozen=True)
class Folders:
    base: Path
    """Where the configuration's paths start."""
    output: Path
    work: Path


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    faults: dict[str, None] = field(default_factory=dict)
    missing: dict[str, set[str]] = field(default_factory=dict)

    @contextmanager
    def noting_faults_of(self, owner: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.faults[f"{owner}: {error}"] = None

    def require_sound(self) -> None:
        lines = [f"  {fault}" for fault in self.faults]
        for hint, paths in self.missing.items():
            lines += [f"  Missing. {hint}", *(f"    {path}" for path in sorted(paths))]
        if lines:
            raise InputError("\n".join(["nothing was run, because of these:", *lines]))
        if not self.jobs:
            raise InputError("nothing to run: a pair needs a collection and a [[model]], or a test-dictionary")


def make_plan(
    config: Config, folders: Folders, digest: Callable[[Path], str], only: Mapping[str, Collection[str]]
) -> Plan:
    """`only` holds, by kind, the names of the pairs, spaces and models to keep; none keeps all."""

    def chosen(kind: str, entries: Sequence[Any]) -> list[Any]:
        names, wanted = [entry.name for entry in entries], {name.lower() for name in only.get(kind) or ()}
        if unknown := wanted - {name.lower() for name in names}:
            raise InputError(f"no {kind} is called {min(unknown)!r}; choose from {', '.join(names)}")
        return [entry for entry in entries if not wanted or entry.name.lower() in wanted]

    plan = Plan()
    spaces, models = chosen("space", config.space or [_DEFAULT_SPACE]), chosen("model", config.model)
    for pair in chosen("pair", config.pair):
        with plan.noting_faults_of(pair.name):
            planner = _PairPlanner(config, pair, Inputs(config, pair, folders.base, digest, plan.missing), folders)
            planner.with_lexicon = not only.get("model")
            planner.add_jobs(
                plan, *([e for e in kind if pair.name in (e.pairs or [pair.name])] for kind in (spaces, models))
            )
    return plan


def _file_name(name: str) -> str:
    """Names that differ give file names that differ, in any file system."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    return plain if plain == name.lower() else f"{plain[:60]}-{digest_of(name)[:4]}".lstrip("-")


class _PairPlanner:
    with_lexicon = True

    def __init__(self, config: Config, pair: Pair, inputs: Inputs, folders: Folders) -> None:
        self._config, self._pair, self._inputs, self._folders = config, pair, inputs, folders
        self._source, self._target = find_language(pair.source).code, find_language(pair.target).code
        self._languages = {"source-language": self._source, "target-language": self._target}

    def add_jobs(self, plan: Plan, spaces: Sequence[Space], models: Sequence[Model]) -> None:
        pair = self._pair
        known_encoding(pair.encoding)
        known_encoding(pair.topic_encoding)
        if pair.topic_fields:
            topic_fields(",".join(pair.topic_fields))
        for space in spaces if pair.test_dictionary and self.with_lexicon else ():
            with plan.noting_faults_of(space.name):
                sources, steps = self._space(space)
                dictionary = self._inputs.file(pair.test_dictionary, "test-dictionary")
                scoring = {"space": sources, "dictionary": dictionary, **self._languages}
                plan.jobs.append(Job("lexicon", pair.name, Row("", space.name), steps, scoring, sources))
        if not (pair.collection or pair.topics or pair.europarl) or not models or not self._task:
            return
        for model in models:
            with plan.noting_faults_of(model.name):
                if model.model not in MODELS:
                    raise InputError(f"unknown model {model.model!r}; set `model` to one of {', '.join(MODELS)}")
                if not MODELS[model.model].uses_space:
                    plan.jobs += self._searches(model, "", [], ())
                    continue
                for space in spaces:
                    if space.name in (model.spaces or [space.name]):
                        with plan.noting_faults_of(space.name):
                            built = self._space(space)
                            with plan.noting_faults_of(model.name):
                                plan.jobs += self._searches(model, space.name, *built)

    def _folder_step(
        self, command: str, kind: str, name: str, flags: Mapping[str, Any], needs: tuple[Step, ...] = ()
    ) -> Step:
        """Named by its key, so that experiments which share a work folder share what they have in common."""
        key = key_of(command, flags)
        output = self._folders.work / kind / f"{name}.{key[:10]}"
        argv = as_argv({**flags, "index" if command == "index" else "output": shown(output), "overwrite": True})
        parse(command, argv)
        return Step(command, argv, key, output, needs)

    def _own_flags(self, entry: Space | Model) -> dict[str, Any]:
        if taken := _SET_BY_THE_GRID & entry.flags.keys():
            raise InputError(f"`{min(taken)}` cannot be set here")
        return {name: self._inputs.fill(value) for name, value in entry.flags.items()}

    def _space(self, space: Space) -> tuple[list[Source], tuple[Step, ...]]:
        if space.use:
            return [self._inputs.file_or_name(name, "use") for name in space.use], ()
        flags = {"method": "auto", **self._languages, **self._own_flags(space)}
        flags["option"] = [f"{name}={value}" for name, value in sorted(space.options.items())]
        for name in _ALIGN_FILES:
            if name.endswith("vectors") and flags["method"] == "cl-cd":
                flags.pop(name, None)  # from [every-space]
            elif name in flags and flags[name] not in _FETCHED:
                flags[name] = self._inputs.file(space.flags[name], name)
        step = self._folder_step("align", "spaces", f"{self._source}-{self._target}.{flags['method']}", flags)
        module_of("align").method_of(parse("align", step.argv))
        return [step.product()], (step,)

    @cached_property
    def _task(self) -> tuple[list[Source], Source, Source, tuple[Step, ...]]:
        """The collection, topics and judgments, and the step that makes them if there is one."""
        pair, inputs = self._pair, self._inputs
        if pair.europarl is None:
            collection = [inputs.file(part, "collection", "docs") for part in pair.collection]
            collection = collection or [inputs.file([], "collection")]
            return (
                collection,
                inputs.file(pair.topics, "topics", "queries"),
                inputs.file(pair.qrels, "qrels", "qrels"),
                (),
            )
        given: dict[str, Any] = {name.replace("_", "-"): value for name, value in pair.europarl.items()}
        flags = {name: inputs.fill(value) for name, value in given.items()}
        flags |= {name: inputs.file(given[name], name) for name in _EUROPARL_FILES[1:] if name in given}
        if "folder" in given:  # of which only this pair's files matter
            folder = shown(inputs.path(given["folder"]))
            flags |= {"folder": folder, **self._languages}
            paths = module_of("europarl").input_files(parse("europarl", as_argv({**flags, "output": "-"})))
            digests = [inputs.found(path, given["folder"], "europarl").digest for path in paths]
            flags["folder"] = Source(folder, digest_of(digests))
        step = self._folder_step("europarl", "tasks", f"{self._source}-{self._target}", flags)
        return [step.product("docs.jsonl")], step.product("topics.tsv"), step.product("qrels.txt"), (step,)

    def _searches(self, model: Model, space: str, sources: list[Source], needs: tuple[Step, ...]) -> Iterator[Job]:
        pair, inputs = self._pair, self._inputs
        collection, topics, qrels, task = self._task
        indexing: dict[str, Any] = {
            "input": collection,
            "language": self._target,
            "space": NO_SPACE,
            "stemmer": model.stemmer,
        }
        indexing |= {"format": pair.format, "encoding": pair.encoding}
        index = self._folder_step("index", "indexes", self._target, indexing, task)

        flags: dict[str, Any] = {
            "index": index.product(),
            "space": sources,
            "topics": topics,
            "topic-language": self._source,
        }
        flags |= {"topic-fields": ",".join(pair.topic_fields) or None, "encoding": pair.topic_encoding}
        flags |= {"model": model.model, **self._own_flags(model)}
        if model.model == "mt-ir" and pair.translated_topics:
            translated = inputs.file(pair.translated_topics, "translated-topics")
            flags |= {"topics": translated, "topic-language": self._target, "translator": None}
        for name, find in (
            ("glossary", inputs.file),
            ("translator", inputs.file_or_name),
            ("rerank", inputs.file_or_name),
        ):
            if isinstance(flags.get(name), str):
                flags[name] = find(model.flags[name], name)

        values = flags.get("lambda")
        for value in values if isinstance(values, list) else [None]:
            settings = flags if value is None else flags | {"lambda": value}
            parts = [*map(_file_name, filter(None, (model.name, space))), *([] if value is None else [str(value)])]
            run = self._folders.output / "runs" / _file_name(pair.name) / f"{'.'.join(parts)}.txt"
            argv = as_argv({**settings, "output": shown(run)})
            arguments = parse("search", argv)
            module_of("search").settings_of(arguments, glossary=None)
            step = Step("search", argv, key_of("search", settings), run, (*needs, index))
            scoring = {"qrels": qrels, "run": step.product(), "measure": self._config.measure}
            kind: Literal["retrieval", "curves"] = "retrieval" if value is None else "curves"
            lambda_ = None if value is None else arguments.lambda_
            yield Job(kind, pair.name, Row(model.name, space), (step,), scoring, sources, lambda_)
