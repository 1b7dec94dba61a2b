"""trec_eval's measures, computed by trec_eval's own code through pytrec_eval."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pytrec_eval

from clesearch.errors import AnyPath, InputError
from clesearch.eval import DEFAULT_MEASURES
from clesearch.formats.qrels import Qrels
from clesearch.formats.runs import Run

log = logging.getLogger(__name__)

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
    qrels: Qrels, run: Run, measures: Sequence[str] = DEFAULT_MEASURES, run_name: AnyPath | None = None
) -> dict[str, Scores]:
    """Scores under trec_eval's names. A judged topic without results counts as zero, as under `trec_eval -c`.

    Topics are reported under the judgments' ids, which may spell a CLEF topic differently from the run.
    """
    specifications = [_specification(name) for name in measures]
    run = {topic: scores for topic, scores in _under_judged_ids(run, qrels).items() if scores}
    _check_overlap(qrels, run, run_name)
    # A topic without results still has its judgments counted. No real id is a space, so that hit is never relevant.
    filled = {topic: run.get(topic) or {" ": 0.0} for topic in qrels}
    values: dict[str, dict[str, float]] = {}
    for specification in specifications:  # one at a time keeps the order asked for
        for topic, results in pytrec_eval.RelevanceEvaluator(qrels, {specification}).evaluate(filled).items():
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


def _specification(name: str) -> str:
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
    raise InputError(f"unknown measure {name!r}; use trec_eval's names, such as map, P.10 or ndcg_cut.10")
