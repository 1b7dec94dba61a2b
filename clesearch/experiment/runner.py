"""Running a plan: each step once, and only if its output is not there yet."""

import logging
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from clesearch.eval.lexicon import evaluate_lexicon
from clesearch.eval.measures import evaluate
from clesearch.experiment.config import Config, locate, read_config
from clesearch.experiment.inputs import Digests, digest_of, read_note, shown, write_note
from clesearch.experiment.plan import Folders, Job, make_plan
from clesearch.experiment.results import Cell, Results, Row
from clesearch.experiment.steps import Step, as_argv, key_of, shell_line
from clesearch.formats.dictionary import read_dictionary
from clesearch.formats.parallel import MANIFEST as TASK_MANIFEST
from clesearch.formats.qrels import read_qrels
from clesearch.formats.runs import read_run
from clesearch.index.store import MANIFEST as INDEX_MANIFEST
from clesearch.space.sources import open_space
from clesearch.space.stored import MANIFEST as SPACE_MANIFEST
from clesearch.support.errors import AlignmentError, AnyPath, InputError, first_line
from clesearch.support.staging import clear_leftovers

log = logging.getLogger(__name__)

_LOW_COVERAGE = 0.5
_MANIFESTS = {"align": SPACE_MANIFEST, "index": INDEX_MANIFEST, "europarl": TASK_MANIFEST}


class Experiment:
    """Checks the configuration and all its inputs, and raises one `InputError` that lists what is wrong."""

    def __init__(
        self,
        name: str,
        *,
        changes: Mapping[str, str] | None = None,
        only: Mapping[str, Collection[str]] | None = None,
        output: AnyPath | None = None,
        work: AnyPath | None = None,
        encoding: str | None = None,
    ) -> None:
        path, base = locate(name)
        self._config = config = read_config(path, changes or {}, encoding)
        self.output = Path(output) if output else base / config.output
        default_work = base / config.work if config.work and not output else self.output / "work"
        self._folders, self._only = Folders(base, self.output, Path(work or default_work)), only or {}
        self.report_folder = self.output / "part" if any(self._only.values()) else self.output
        self._measure = _single_measure(config.measure)
        make_plan(config, self._folders, lambda _: "", self._only).require_sound()  # before anything is hashed
        self._baseline = self._find_baseline(path)
        self._errors: dict[str, str] = {}

    def run(self) -> Results:
        digests = Digests(self._folders.work)
        jobs = make_plan(self._config, self._folders, digests, self._only).jobs
        digests.save()
        for folder in [*self._folders.output.glob("runs/*"), *self._folders.work.glob("*")]:
            clear_leftovers(folder)  # of steps that are not made again
        cells: dict[str, list[Cell]] = {"retrieval": [], "lexicon": [], "curves": []}
        for job in jobs:
            cells[job.kind].append(self._cell(job))
        baseline = self._baseline if any(cell.row == self._baseline for cell in cells["retrieval"]) else None
        return Results(self._config.title, self._config.description, self._measure, baseline=baseline, **cells)

    def _find_baseline(self, path: Path) -> Row | None:
        jobs = make_plan(self._config, self._folders, lambda _: "", {}).jobs
        rows = {str(job.row): job.row for job in jobs if job.kind == "retrieval"}
        listed = "; ".join(rows)
        for name in self._config.published.retrieval:
            if name not in rows:
                raise InputError(f"no row is called {name!r}; the rows are {listed}", path)
        if not (baseline := self._config.baseline):
            return next(iter(rows.values()), None)
        meant = [rows[baseline]] if baseline in rows else [row for row in rows.values() if row.model == baseline]
        if not meant:
            raise InputError(f"no row is called {baseline!r}; the rows are {listed}", path)
        if len(meant) > 1:
            choices = " or ".join(f'"{row}"' for row in meant)
            raise InputError(f"the baseline {baseline!r} has a row for each of its spaces; write {choices}", path)
        return meant[0]

    def _cell(self, job: Job) -> Cell:
        commands = [line for step in job.steps for line in step.commands()]
        commands.append(shell_line("eval", as_argv(job.scoring)))
        cell = Cell(job.pair, job.row, published=_published(self._config, job), commands=commands, lambda_=job.lambda_)
        if cause := next(filter(None, map(self._make, job.steps)), None):
            return replace(cell, error=cause)
        try:
            value, by_topic, coverage = self._scores(job)
            return replace(
                cell, value=value, by_topic=by_topic, note=_note(job, coverage), is_comparable=coverage >= _LOW_COVERAGE
            )
        except Exception as error:
            return replace(cell, error=_failure("eval", error))

    def _make(self, step: Step) -> str | None:
        """Why the step, or one that it needs, has failed."""
        if cause := next(filter(None, map(self._make, step.needs)), None):
            return cause
        if step.key not in self._errors and not self._is_done(step):
            log.info("making %s", shown(step.output))
            try:
                step.run()
                if step.command == "search":
                    write_note(self._stamp_path(step), _stamp(step))
            except Exception as error:  # whatever it is, the other cells go on
                if not self._is_done(step):
                    self._errors[step.key] = _failure(step.command, error)
        return self._errors.get(step.key)

    def _is_done(self, step: Step) -> bool:
        if step.command == "search":
            return step.output.is_file() and read_note(self._stamp_path(step)) == _stamp(step)
        with suppress(InputError):
            return bool(_MANIFESTS[step.command].read(step.output))
        return False

    def _stamp_path(self, step: Step) -> Path:
        place = step.output.relative_to(self.output).as_posix()
        return self._folders.work / "notes" / f"{digest_of([step.key, place])}.run.json"

    def _scores(self, job: Job) -> tuple[float, dict[str, float], float]:
        """The value, the values by topic, and the share of the test that it covers."""
        flags, path = job.scoring, self._folders.work / "notes" / f"{key_of('eval', job.scoring)}.scores.json"
        if (scores := read_note(path)) is None:
            if job.kind == "lexicon":
                space, name = open_space([source.text for source in job.spaces]), flags["dictionary"].text
                languages = flags["source-language"], flags["target-language"]
                figures = evaluate_lexicon(space, read_dictionary(name), *languages, name=name)
                scores = figures["mrr"], {}, figures["coverage"]
            else:
                run = flags["run"].text
                [found] = evaluate(read_qrels(flags["qrels"].text), read_run(run), [flags["measure"]], run).values()
                scores = found.overall, found.by_topic, 1
            write_note(path, scores)
        return scores[0], scores[1], scores[2]


def _single_measure(name: str) -> str:
    names = list(evaluate({"1": {"d": 1}}, {"1": {"d": 1.0}}, [name]))
    if len(names) != 1:
        raise InputError(f"the measure {name!r} stands for {len(names)} figures; name one, such as map or ndcg_cut.10")
    return names[0]


def _stamp(step: Step) -> list[Any]:
    status = step.output.stat()
    return [status.st_size, status.st_mtime_ns]


def _failure(command: str, error: Exception) -> str:
    is_explained = isinstance(error, InputError | AlignmentError | OSError)
    message = f"{command}: {first_line(error) if is_explained else repr(error)}"
    log.error("failed: %s", message)
    return message


def _published(config: Config, job: Job) -> float | None:
    figures = getattr(config.published, job.kind, {}).get(str(job.row), [])
    return dict(zip(config.published.pairs, figures, strict=False)).get(job.pair)


def _note(job: Job, coverage: float) -> str | None:
    if coverage < _LOW_COVERAGE:
        return f"only {coverage:.0%} of the test pairs have vectors, so this is not comparable with the others"
    folders = [Path(source.text) for source in job.spaces]
    records = [SPACE_MANIFEST.read(folder)["record"] for folder in folders if SPACE_MANIFEST.marks(folder)]
    return "the space failed its check when it was aligned" if any(record.get("failed") for record in records) else None
