"""Run a grid of language pairs, spaces and models, and write its runs, tables and report."""

import argparse
import sys
from collections.abc import Sequence

from clesearch.experiment import SHIPPED
from clesearch.support.cli import add_encoding, name_and_value, run_command


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch experiment", description=__doc__)
    add = parser.add_argument
    shipped = ", ".join(sorted(path.stem for path in SHIPPED.glob("*.toml")))
    add("config", metavar="CONFIG.toml", help=f"a file, or a shipped configuration: {shipped}")
    add("--set", action="append", default=[], type=name_and_value, metavar="NAME=VALUE", help="set a variable or a key")
    for kind in ("pair", "space", "model"):
        add(f"--{kind}", action="append", metavar="NAME", help=f"only this {kind}; repeatable")
    add("--output", metavar="DIR", help="for runs, tables and the report (default: results/NAME)")
    add("--work", metavar="DIR", help="for indexes and spaces, which experiments may share")
    add("--check", action="store_true", help="check the configuration and its inputs, and stop")
    add_encoding(parser, "the configuration")
    run_command(parser, _experiment, argv)


def _experiment(arguments: argparse.Namespace) -> None:
    from clesearch.experiment.outputs import write_outputs
    from clesearch.experiment.runner import Experiment

    experiment = Experiment(
        arguments.config,
        changes=dict(arguments.set),
        only={kind: getattr(arguments, kind) for kind in ("pair", "space", "model")},
        output=arguments.output,
        work=arguments.work,
        encoding=arguments.encoding,
    )
    if arguments.check:
        print("the configuration is sound, and its inputs are there", file=sys.stderr)
        return
    results = experiment.run()
    print(write_outputs(results, experiment.report_folder))
    print(f"wrote {experiment.report_folder / 'report.html'}", file=sys.stderr)
    cells = [*results.retrieval, *results.lexicon, *results.curves]
    if failed := sum(cell.value is None for cell in cells):
        print(f"error: {failed} of {len(cells)} cells failed; the same command tries them again", file=sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    main()
