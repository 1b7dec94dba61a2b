"""Scoring a run: trec_eval's measures by its own code, through pytrec_eval, and further ones by ir_measures."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import ir_measures
import numpy as np
import pytrec_eval
from ir_measures import Measure
from ir_measures.providers import FallbackProvider

from clesearch.eval import DEFAULT_MEASURES
from clesearch.formats.qrels import Qrels
from clesearch.formats.runs import Run
from clesearch.support.errors import AnyPath, InputError

log = logging.getLogger(__name__)

# Those that need no further package or program, so that a name means the same on every machine.
_PROVIDERS = FallbackProvider([ir_measures.pytrec_eval, ir_measures.judged, ir_measures.msmarco, ir_measures.compat])
_LARGEST_PARAMETER = 999_999_999
_NOT_NUMBERS = ("runid", "relstring")
_WITH_CUTOFFS = re.compile(r"(P|recall|relative_P|map_cut|ndcg_cut|success)[._]([1-9]\d{0,8}(?:,[1-9]\d{0,8})*)")
_WITH_FRACTIONS = re.compile(r"(iprec_at_recall|Rprec_mult)[._]\d\.\d+")
_CLEF_TOPIC = re.compile(r"C0*([0-9]+)|(?:10\.2452/)?0*([0-9]+)-AH")
_OTHER_NAMES = {"mrr": "recip_rank", "rr": "recip_rank", "ap": "map"}
_OTHER_CUTOFF_NAMES = {
    "p": "P",
    "r": "recall",
    "recall": "recall",
    "ndcg": "ndcg_cut",
    "ap": "map_cut",
    "map": "map_cut",
}


class Scores(NamedTuple):
    """One measure's value for every judged topic, and over all of them."""

    by_topic: dict[str, float]
    overall: float
    is_count: bool


def evaluate(
    qrels: Qrels,
    run: Run,
    measures: Sequence[str] = DEFAULT_MEASURES,
    run_name: AnyPath | None = None,
    level: int = 1,
) -> dict[str, Scores]:
    """Scores by measure. A judged topic without results counts as zero, as under `trec_eval -c`.

    `level` is the lowest grade that counts as relevant, as under `trec_eval -l`.
    Topics are reported under the judgments' ids, which may spell a CLEF topic differently from the run.
    """
    if not 1 <= level <= _LARGEST_PARAMETER:
        raise InputError(f"the relevance level must be from 1 to {_LARGEST_PARAMETER:,}, not {level}")
    parsed = {name: _trec_specification(name) or _ir_measure(name, level) for name in measures}
    run = {topic: scores for topic, scores in _under_judged_ids(run, qrels).items() if scores}
    _check_overlap(qrels, run, run_name)
    results: dict[str, Scores] = {}
    for name, measure in parsed.items():  # one at a time keeps the order asked for
        if isinstance(measure, str):
            results |= _by_trec_eval(measure, qrels, run, level)
        else:
            results[name] = _by_ir_measures(measure, qrels, run)
    return results


def _by_trec_eval(specification: str, qrels: Qrels, run: Run, level: int) -> dict[str, Scores]:
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {specification}, relevance_level=level)
    values: dict[str, dict[str, float]] = {}
    for topic, results in evaluator.evaluate(_filled(run, qrels)).items():
        for name, value in results.items():
            counts = topic in run or name in ("num_q", "num_rel") or name.startswith("gm_")
            values.setdefault(name, {})[topic] = value if counts else 0.0
    return {
        name: Scores(
            by_topic, pytrec_eval.compute_aggregated_measure(name, list(by_topic.values())), name.startswith("num_")
        )
        for name, by_topic in values.items()
        if name not in _NOT_NUMBERS
    }


def _by_ir_measures(measure: Measure, qrels: Qrels, run: Run) -> Scores:
    scored = _filled(run, qrels) if measure.NAME in ("NumQ", "NumRel") else run
    ranked = {topic: _without_ties(scored[topic]) for topic in qrels if topic in scored}
    values = {metric.query_id: float(metric.value) for metric in _PROVIDERS.iter_calc([measure], qrels, ranked)}
    by_topic = {topic: values[topic] for topic in qrels}
    total, is_count = sum(by_topic.values()), str(measure.NAME).startswith("Num")
    return Scores(by_topic, total if is_count else total / len(by_topic), is_count)


def _filled(run: Run, qrels: Qrels) -> Run:
    """A topic without results still has its judgments counted. No real id is a space, so that hit is never relevant."""
    return {topic: run.get(topic) or {" ": 0.0} for topic in qrels}


def _without_ties(scores: dict[str, float]) -> dict[str, float]:
    """In trec_eval's order: single precision, then the greater id. ir_measures' own code puts the lesser id first."""
    worst_first = sorted(zip(np.array(list(scores.values()), np.float32).tolist(), scores, strict=True))
    return {docid: float(place) for place, (_, docid) in enumerate(worst_first, 1)}


def _under_judged_ids(run: Run, qrels: Qrels) -> Run:
    """Renames each topic that has no exact match and is, without ambiguity, the same CLEF topic as a judged one."""
    judged, retrieved = _by_number(qrels.keys() - run.keys()), _by_number(run.keys() - qrels.keys())
    renamed = {
        topics[0]: judged[number][0]
        for number, topics in retrieved.items()
        if len(topics) == 1 and len(judged.get(number, ())) == 1
    }
    return {renamed.get(topic, topic): scores for topic, scores in run.items()}


def _by_number(topics: Iterable[str]) -> dict[str, list[str]]:
    """`C041`, `41-AH`, `10.2452/41-AH` and `41` are all under `41`. Other ids, such as `007`, are under themselves."""
    groups: dict[str, list[str]] = {}
    for topic in topics:
        match = _CLEF_TOPIC.fullmatch(topic)
        groups.setdefault(match[1] or match[2] if match else topic, []).append(topic)
    return groups


def _check_overlap(qrels: Qrels, run: Run, run_name: AnyPath | None) -> None:
    shared = run.keys() & qrels.keys()
    if run and not shared:
        examples = f"it has {next(iter(run))!r}, they have {next(iter(qrels))!r}"
        raise InputError(f"the run and the judgments share no topic ({examples})", run_name)
    if missing := len(qrels) - len(shared):
        log.warning(
            "%s: %d of %d judged topics have no results and count as zero", run_name or "run", missing, len(qrels)
        )
    if shared and all(run[topic].keys().isdisjoint(qrels[topic]) for topic in shared):
        log.warning("%s: none of its documents is judged; are the judgments for this collection?", run_name or "run")


def _trec_specification(name: str) -> str | None:
    """What pytrec_eval takes, from trec_eval's names (`P.5,10`, `ndcg_cut_10`) or common ones (`nDCG@10`, `MRR`).

    Checked here, because trec_eval's code ends the process on a bad parameter.
    """
    stem, _, cutoff = name.lower().partition("@")
    known = f"{_OTHER_CUTOFF_NAMES.get(stem)}.{cutoff}" if cutoff else _OTHER_NAMES.get(stem, name)
    if match := _WITH_CUTOFFS.fullmatch(known):
        return f"{match[1]}.{','.join(sorted(set(match[2].split(',')), key=int))}"
    for candidate in (known, known.lower()):
        if candidate in {*pytrec_eval.supported_measures, "official", "set", "all_trec"} or _WITH_FRACTIONS.fullmatch(
            candidate
        ):
            return candidate
    return None


def _ir_measure(name: str, level: int) -> Measure:
    """From a name such as `MRR@10` or `P(rel=2)@5`, in either case."""
    spellings = {known.lower(): known for known in ir_measures.measures.registry}
    spelled = re.sub(r"^\w+", lambda stem: spellings.get(stem[0].lower(), stem[0]), name)
    try:
        measure = ir_measures.parse_measure(spelled)
        if "rel" in measure.SUPPORTED_PARAMS and "rel" not in measure.params and measure["rel"] == 1:
            measure = measure(rel=level)
        measure.validate_params()
    except (ValueError, NameError, TypeError, AssertionError):
        examples = "map, P.10, ndcg_cut.10, MRR@10 or Judged@20"
        raise InputError(f"unknown measure {name!r}; use trec_eval's or ir_measures' names: {examples}") from None
    for parameter in ("cutoff", "rel"):
        value = measure.params.get(parameter, 1)
        if isinstance(value, bool) or not 1 <= value <= _LARGEST_PARAMETER:
            raise InputError(f"the measure {name!r} needs a {parameter} from 1 to {_LARGEST_PARAMETER:,}")
    if not _PROVIDERS.supports(measure):
        raise InputError(f"the measure {name!r} is not among those that ir_measures computes by itself")
    return measure
