"""Fit the confidence: whether a query's best hit is a likely match, and how fast that falls with the score.

A collection's own topics are the likely ones, and topics of another field the others. The fit uses the tuning half of
the topics; the table uses the other half. Run it after `fit_scorer.py`.
"""

import argparse
import json
import zlib
from typing import NamedTuple

import numpy as np
from fit_scorer import write_weights
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import mannwhitneyu
from score_targets import FITTING_ROWS, Row, topics_of
from testbed import Testbed, add_folders, print_row
from wordfreq import top_n_list

from clesearch.formats.collection import read_collection
from clesearch.index.local import LocalIndex
from clesearch.search.ranker import Ranker
from clesearch.search.scoring.weights import WEIGHTS_FILE
from clesearch.search.settings import Settings
from clesearch.support.arrays import Floats
from clesearch.text.languages import find_language

WORDS = "single words"
ROW = {row.name: row for row in FITTING_ROWS}
ROW[WORDS] = ROW["europarl-en-de"]
_START = 5  # letters
_SHARE_OF_WORDS = 0.5  # their labels are noisy: a word that is absent may have a synonym
OWN_AND_FOREIGN = {
    "help-en-de": ("reports-en-en", "wikiqa-en-de", "europarl-en-de"),
    "help-en-fr": ("reports-en-en",),
    "help-en-zh": ("reports-en-en", "wikiqa-en-de"),
    "help-de-en": ("subjects-de-en", "reports-fr-en"),
    "headwords-en-de": ("reports-en-en",),
    "reports-fr-en": ("help-en-de", "packages-en-de"),
    "subjects-de-en": ("afriqa-sw-en",),
    "afriqa-sw-en": ("help-en-de", "packages-en-de"),
    "wikiqa-en-de": ("help-en-de", "packages-en-de", "europarl-en-de"),
    "packages-en-ru": ("reports-en-en", "wikiqa-en-de"),
    "europarl-en-de": ("help-en-de", "wikiqa-en-de"),
}
"""For each row, rows whose topics its collection has no answer to."""
TOPICS, HITS = 140, 20
RIDGE = 1e-4


class Sample(NamedTuple):
    names: list[str]
    evidence: Floats
    """Topics × names."""
    gaps: Floats
    """Of the hits from the best, for a row's own topics."""
    is_relevant: Floats


def single_words(testbed: Testbed, half: int) -> dict[str, dict[str, str]]:
    """Topics of one word, which the English side of Europarl has, or lacks in every form."""
    texts = (text for _, text in read_collection(testbed.data / "europarl/docs.en.jsonl.gz"))
    present = {word for text in texts for word in text.split() if word.islower()}
    starts = {word[:_START] for word in present}
    words = [word for word in top_n_list("en", 30_000)[1_000:] if word.isalpha() and len(word) >= _START]
    words = [word for word in words if zlib.crc32(word.encode()) % 2 == half]
    return {
        WORDS: {word: word for word in words if word in present},
        "absent words": {word: word for word in words if word[:_START] not in starts},
    }


def sample(testbed: Testbed, row: Row, asked: Row, topics: dict[str, str]) -> Sample:
    topics = dict(list(topics.items())[:: max(len(topics) // TOPICS, 1)])
    relevant = testbed.relevant(asked.collection)
    index = LocalIndex(testbed.index(row.collection, row.space))
    ranker = Ranker(index, None, find_language(asked.query_language), Settings(depth=300))
    plans, evidence, gaps, is_relevant = ranker.plans(list(topics.values()), {}), [], [], []
    for topic, plan, ranking in zip(topics, plans, ranker.rank(plans, HITS, judged=False), strict=True):
        if len(ranking.rows):
            evidence.append(ranker.pipeline.judge.evidence(plan, ranking))
            gaps += (ranking.scores - ranking.scores[0]).tolist()
            is_relevant += [docid in relevant.get(topic, ()) for docid in ranking.docids()]
    ranker.close()
    values = np.array([list(each.values()) for each in evidence])
    return Sample(list(evidence[0]), values, np.array(gaps), np.array(is_relevant, float))


def samples(testbed: Testbed, half: int) -> dict[str, dict[str, Sample]]:
    """By row, and then by the row that the topics are from: first its own."""
    found: dict[str, dict[str, Sample]] = {}
    for name, foreign in OWN_AND_FOREIGN.items():
        asked = [ROW[source] for source in (name, *foreign)]
        found[name] = {row.name: sample(testbed, ROW[name], row, topics_of(testbed, row, half)) for row in asked}
    row = ROW[WORDS]
    found[WORDS] = {name: sample(testbed, row, row, topics) for name, topics in single_words(testbed, half).items()}
    return found


def logistic(inputs: Floats, labels: Floats, shares: Floats) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = inputs @ weights
        value = shares @ (np.logaddexp(0, odds) - labels * odds) + RIDGE * weights @ weights
        return value, (shares * (expit(odds) - labels)) @ inputs + 2 * RIDGE * weights

    return minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x


def fit_evidence(by_row: dict[str, dict[str, Sample]]) -> Floats:
    """Each row's own topics count as much as its foreign ones together."""
    inputs, labels, shares = [], [], []
    for name, by_source in by_row.items():
        for source, found in by_source.items():
            count = len(found.evidence)
            inputs.append(found.evidence)
            labels += [source == name] * count
            share = (_SHARE_OF_WORDS if name == WORDS else 1) / (1 if source == name else len(by_source) - 1)
            shares += [share / count] * count
    return logistic(np.concatenate(inputs), np.array(labels, float), np.array(shares) / sum(shares)).round(2)


def fit_slope(by_row: dict[str, dict[str, Sample]]) -> float:
    own = [by_source[name] for name, by_source in by_row.items() if name != WORDS]
    gaps, labels = np.concatenate([each.gaps for each in own]), np.concatenate([each.is_relevant for each in own])
    inputs = np.column_stack([gaps, np.ones(len(gaps))])
    return round(float(logistic(inputs, labels, np.full(len(gaps), 1 / len(gaps)))[0]), 2)


def figures(own: Sample, foreign: Sample, weights: Floats) -> tuple[float, float, float]:
    """AUC, and the shares of each that lie on their side of 0.5."""
    ours, theirs = own.evidence @ weights, foreign.evidence @ weights
    return mannwhitneyu(ours, theirs).statistic / len(ours) / len(theirs), (ours > 0).mean(), (theirs < 0).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--no-table", action="store_true", help="only fit, and leave the held-out topics unseen")
    arguments = parser.parse_args()
    testbed = Testbed(arguments.data, arguments.work)

    tuning = samples(testbed, 0)
    weights, names = fit_evidence(tuning), tuning["help-en-de"]["help-en-de"].names
    fitted = {"evidence": dict(zip(names, weights.tolist(), strict=True)), "slope": fit_slope(tuning)}
    write_weights(json.loads(WEIGHTS_FILE.read_text()) | fitted)
    if arguments.no_table:
        return
    print_row(
        "Own topics", "Foreign topics", "AUC", "Own over 0.5", "Foreign under", "AUC, family left out", header=True
    )
    for name, by_source in samples(testbed, 1).items():
        without = fit_evidence({other: tuning[other] for other in tuning if ROW[other].family != ROW[name].family})
        for source in list(by_source)[1:]:
            pair = by_source[name], by_source[source]
            print_row(name, source, *figures(*pair, weights), figures(*pair, without)[0])


if __name__ == "__main__":
    main()
