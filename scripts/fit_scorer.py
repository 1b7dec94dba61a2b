"""Fit the weights of `hybrid`'s features on the tuning half of all collections' topics together.

The loss is the cross-entropy between a softmax of the best candidates' scores and their judgments. The table gives MAP
on the other half of the topics: with the weights as fitted, and with weights fitted without that row's whole family.
"""

import argparse
import json
from collections import Counter
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from score_targets import FITTING_ROWS, Row, topics_of
from testbed import Testbed, add_folders, print_row

from clesearch.index.local import LocalIndex
from clesearch.search.ranker import Ranker
from clesearch.search.scoring.features import SCORED
from clesearch.search.scoring.measure import Measurer
from clesearch.search.scoring.weights import KINDS, WEIGHTS_FILE
from clesearch.search.settings import Settings
from clesearch.support.arrays import Flags, Floats
from clesearch.text.languages import find_language

NAMES = ["sparse", "dense", "feedback", *SCORED]
HITS, FITTED_HITS, FITTED_TOPICS = 1000, 100, 300
RIDGE = 2e-5
PULL = 1e-4
"""Of each kind of search's weights toward their mean."""
FAMILY_SHARES = {"help": 2, "subjects": 1, "reports": 2, "afriqa": 0.6, "wikiqa": 6, "packages": 1.5, "europarl": 3}
"""Where most topics are easy, the loss is small, so that such a family would have little say at equal shares."""


class Topic(NamedTuple):
    features: Floats
    kind: Floats
    is_relevant: Flags
    relevant: int


def measured(testbed: Testbed, row: Row, half: int) -> list[Topic]:
    topics = dict(list(topics_of(testbed, row, half).items())[: None if half else FITTED_TOPICS])
    relevant, index = testbed.relevant(row.collection), LocalIndex(testbed.index(row.collection, row.space))
    ranker = Ranker(index, None, find_language(row.query_language), Settings())
    measure, plans = (
        Measurer(ranker.pipeline.scorer.read, ranker.pipeline.vectors, SCORED),
        ranker.plans([*topics.values()], {}),
    )
    found = []
    for topic, plan, candidates in zip(topics, plans, ranker.candidates(plans, HITS), strict=True):
        values, kind, is_relevant = np.empty((0, len(NAMES))), np.zeros(len(KINDS)), np.empty(0, bool)
        if len(candidates.sparse.rows) or len(candidates.dense.rows):
            features = measure(plan, candidates)
            values, kind = features.values[:HITS].astype(np.float16), features.kind
            is_relevant = np.array([index.documents.docids[at] in relevant[topic] for at in features.rows[:HITS]])
        found.append(Topic(values, kind, is_relevant, len(relevant[topic])))
    ranker.close()
    return found


def fit(topics_by_row: dict[Row, list[Topic]]) -> Floats:
    """Kinds of search × features."""
    sizes = Counter(row.family for row in topics_by_row)
    usable, shares = [], []
    for row, topics in topics_by_row.items():
        kept = [topic for topic in topics if topic.is_relevant[:FITTED_HITS].any() and len(topic.features) > 1]
        usable += kept
        shares += [FAMILY_SHARES[row.family] / sizes[row.family] / len(kept)] * len(kept)
    features = np.zeros((len(usable), FITTED_HITS, len(NAMES)), np.float32)
    targets, absent = np.zeros(features.shape[:2], np.float32), np.full(features.shape[:2], -1e4, np.float32)
    for place, topic in enumerate(usable):
        flags = topic.is_relevant[:FITTED_HITS]
        features[place, : len(flags)], absent[place, : len(flags)] = topic.features[:FITTED_HITS], 0
        targets[place, : len(flags)] = flags / flags.sum()
    kinds, shares = np.array([topic.kind for topic in usable], np.float32), np.array(shares) / sum(shares)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(len(KINDS), -1)
        scores = (features @ (kinds @ weights.astype(np.float32))[:, :, None])[..., 0] + absent
        scores -= scores.max(axis=1, keepdims=True)
        powers = np.exp(scores)
        totals, apart = powers.sum(axis=1, keepdims=True), weights - weights.mean(axis=0)
        value = shares @ (np.log(totals[:, 0]) - (targets * scores).sum(axis=1))
        gradient = (kinds.T * shares) @ ((powers / totals - targets)[:, None] @ features)[:, 0]
        value += (RIDGE * (weights**2).sum() + PULL * (apart**2).sum()) / len(KINDS)
        return value, (gradient + 2 * (RIDGE * weights + PULL * apart) / len(KINDS)).ravel()

    start = np.full(len(KINDS) * len(NAMES), 0.5)
    found = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=[bounds(kind, name) for kind in KINDS for name in NAMES],
        tol=1e-6,
    )
    return found.x.reshape(len(KINDS), -1).round(2)


def bounds(kind: str, name: str) -> tuple[float, float | None]:
    """What must hold on any collection, whatever these ones reward."""
    if name in ("length", "order") and kind != "translation":  # or a short document would win for being short
        return 0, 0
    return {"sparse": 0.5, "dense": 0.1}.get(name, 0), None  # these two alone order the candidates that are not read


def mean_average_precision(topics: list[Topic], weights: Floats) -> float:
    precisions = []
    for topic in topics:
        ranks = 1 + np.flatnonzero(topic.is_relevant[np.argsort(-(topic.features @ (topic.kind @ weights)))])
        precisions.append((np.arange(1, len(ranks) + 1) / ranks).sum() / max(topic.relevant, 1))
    return fmean(precisions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--no-table", action="store_true", help="only fit, and leave the held-out topics unseen")
    arguments = parser.parse_args()
    testbed = Testbed(arguments.data, arguments.work)

    tuning = {row: measured(testbed, row, 0) for row in FITTING_ROWS}
    weights = fit(tuning)
    stored = json.loads(WEIGHTS_FILE.read_text()) | {"score": dict(zip(NAMES, weights.T.tolist(), strict=True))}
    write_weights(stored)
    if arguments.no_table:
        return
    families = {row.family for row in tuning}
    without = {family: fit({row: tuning[row] for row in tuning if row.family != family}) for family in families}
    print_row("Row", "Topics", "As fitted", "Family left out", header=True)
    for row in FITTING_ROWS:
        topics = measured(testbed, row, 1)
        figures = [mean_average_precision(topics, each) for each in (weights, without[row.family])]
        print_row(row.name, len(topics), *figures)


def write_weights(stored: dict) -> None:
    """A line for each feature."""
    sections = []
    for name, content in stored.items():
        if isinstance(content, dict):
            lines = ",\n".join(f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
            sections.append(f'  "{name}": {{\n{lines}\n  }}')
        else:
            sections.append(f'  "{name}": {json.dumps(content)}')
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    main()
