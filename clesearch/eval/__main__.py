"""Score runs against judgments, with trec_eval's or ir_measures' measures, or a space against a test dictionary."""

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clesearch.eval import DEFAULT_MEASURES
from clesearch.support.cli import Once, add_encoding, run_command
from clesearch.support.errors import InputError

if TYPE_CHECKING:
    from clesearch.eval.measures import Scores
    from clesearch.eval.significance import Comparison

_MARKS = {1: "+", 0: " ", -1: "-"}
_RUN_FLAGS = ("--qrels", "--run", "--measure", "--level", "--per-topic", "-c")
_SPACE_FLAGS = ("--space", "--dictionary", "--retrieval", "--beta", "--source-language", "--target-language")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch eval", description=__doc__)
    add = parser.add_argument_group("scoring runs").add_argument
    add("--qrels", action=Once, metavar="FILE", help="the judgments")
    add(
        "--run",
        action="extend",
        nargs="+",
        metavar="FILE",
        help="one or more runs; the rest are tested against the first",
    )
    add("-m", "--measure", action="append", metavar="NAME", help=f"repeatable (default: {' '.join(DEFAULT_MEASURES)})")
    add("-l", "--level", type=int, metavar="N", help="the lowest grade that counts as relevant (default: 1)")
    add("-q", "--per-topic", action="store_true", help="print each topic's values too")
    add("-c", action="store_true", help="as in trec_eval, and always on: a topic without results counts as zero")
    add = parser.add_argument_group("scoring a space (lexicon induction)").add_argument
    add("--space", action="append", help="a space's folder, or an encoder; repeat it to combine")
    add("--dictionary", action=Once, metavar="FILE", help="test pairs: a word and its translation on each line")
    add("--retrieval", metavar="RULE", help="rank by cosine (the default), csls or isf (inverted softmax)")
    add("--beta", type=float, help="the inverse temperature of isf (default: 10)")
    add("--source-language", metavar="CODE", help="of the first column (default: the first of a space's two)")
    add("--target-language", metavar="CODE", help="of the second column (default: the other of a space's two)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_encoding(parser, "the files")
    run_command(parser, _evaluate, argv)


def _evaluate(arguments: argparse.Namespace) -> None:
    for_runs, for_space = _given(arguments, _RUN_FLAGS), _given(arguments, _SPACE_FLAGS)
    if for_runs and for_space:
        raise InputError(f"{for_runs[0]} is for scoring runs and {for_space[0]} for scoring a space; do one at a time")
    if arguments.qrels and arguments.run:
        _evaluate_runs(arguments)
    elif arguments.space and arguments.dictionary:
        _evaluate_space(arguments)
    else:
        raise InputError("give --qrels and --run to score runs, or --space and --dictionary to score a space")


def _given(arguments: argparse.Namespace, flags: Sequence[str]) -> list[str]:
    values = {flag: getattr(arguments, flag.lstrip("-").replace("-", "_")) for flag in flags}
    return [flag for flag, value in values.items() if value is not None and value is not False]


def _evaluate_space(arguments: argparse.Namespace) -> None:
    from clesearch.eval.lexicon import evaluate_lexicon
    from clesearch.formats.dictionary import read_dictionary
    from clesearch.space.lookup import DEFAULT_BETA

    if arguments.beta is not None and arguments.retrieval != "isf":
        raise InputError("--beta is for --retrieval isf")
    scores = evaluate_lexicon(
        arguments.space,
        read_dictionary(arguments.dictionary, arguments.encoding),
        arguments.source_language,
        arguments.target_language,
        arguments.retrieval or "cosine",
        DEFAULT_BETA if arguments.beta is None else arguments.beta,
        name=arguments.dictionary,
    )
    if arguments.json:
        print(json.dumps(scores, indent=1))
    else:
        for name, value in scores.items():
            print(f"{name:<8}\t{value:.4f}")


def _evaluate_runs(arguments: argparse.Namespace) -> None:
    from clesearch.eval.measures import evaluate
    from clesearch.formats.qrels import read_qrels
    from clesearch.formats.runs import read_run

    qrels = read_qrels(arguments.qrels, arguments.encoding)
    measures = arguments.measure or DEFAULT_MEASURES
    level = 1 if arguments.level is None else arguments.level
    results = {
        path: evaluate(qrels, read_run(path, arguments.encoding), measures, path, level) for path in arguments.run
    }
    baseline, comparisons = arguments.run[0], _compare(results)
    if arguments.json:
        report = {path: _as_json(scores, arguments.per_topic) for path, scores in results.items()}
        for path, tests in comparisons.items():
            report[path]["comparison"] = {
                name: {"baseline": baseline, **test._asdict(), "significant": bool(test.verdict)}
                for name, test in tests.items()
            }
        print(json.dumps(report, indent=1))
        return
    if len(results) == 1 or arguments.per_topic:
        for path, scores in results.items():
            _print_like_trec_eval(scores, arguments.per_topic, f"\t{path}" if len(results) > 1 else "")
    else:
        _print_table(results, comparisons)
    if comparisons:
        _print_comparisons(comparisons, baseline)


def _compare(results: "dict[str, dict[str, Scores]]") -> "dict[str, dict[str, Comparison]]":
    """By run and measure, against the first run. The comparisons of one measure are corrected together."""
    baseline, *others = results
    if not others:
        return {}
    from clesearch.eval.significance import compare

    comparisons: dict[str, dict[str, Comparison]] = {}
    for name, scores in results[baseline].items():
        if not scores.is_count and not name.startswith("gm_"):  # the test is of arithmetic means
            for path, test in compare(scores.by_topic, {path: results[path][name].by_topic for path in others}).items():
                comparisons.setdefault(path, {})[name] = test
    return comparisons


def _as_json(scores: "dict[str, Scores]", per_topic: bool) -> dict[str, object]:
    overall: dict[str, object] = {name: values.overall for name, values in scores.items()}
    return overall | {"topics": {name: values.by_topic for name, values in scores.items()}} if per_topic else overall


def _print_like_trec_eval(scores: "dict[str, Scores]", per_topic: bool, suffix: str) -> None:
    for name, values in scores.items():
        for topic, value in [*(values.by_topic.items() if per_topic else ()), ("all", values.overall)]:
            print(f"{name:<22}\t{topic}\t{value:.{0 if values.is_count else 4}f}{suffix}")


def _print_table(results: "dict[str, dict[str, Scores]]", comparisons: "dict[str, dict[str, Comparison]]") -> None:
    lines = [["run", *(f"{name} " for name in next(iter(results.values())))]]
    for path, scores in results.items():
        marks = {name: _MARKS[test.verdict] for name, test in comparisons.get(path, {}).items()}
        values = (f"{s.overall:.{0 if s.is_count else 4}f}{marks.get(name, ' ')}" for name, s in scores.items())
        lines.append([path, *values])
    _print_columns(lines, labels=1)


def _print_comparisons(comparisons: "dict[str, dict[str, Comparison]]", baseline: str) -> None:
    from clesearch.eval.significance import TEST, format_p

    lines = [["run", "measure", "difference ", "corrected p", "wins/ties/losses"]]
    for path, tests in comparisons.items():
        for name, test in tests.items():
            difference = f"{test.difference:+.4f}{_MARKS[test.verdict]}"
            lines.append([path, name, difference, format_p(test.corrected_p), test.record])
    print()
    _print_columns(lines, labels=2)
    print(f"\n+ or - after a value: significantly better or worse than {baseline} ({TEST} within each measure)")


def _print_columns(lines: Sequence[Sequence[str]], labels: int) -> None:
    """The first `labels` columns are set flush left, and the rest flush right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (text.ljust(widths[i]) if i < labels else text.rjust(widths[i]) for i, text in enumerate(line))
        print("  ".join(padded).rstrip())


if __name__ == "__main__":
    main()
