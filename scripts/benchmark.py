"""Time and peak memory of every command and entry point, and of their peers. Run it on an idle machine."""

import argparse
from pathlib import Path

from benchmark_alignment import ROWS, alignment
from benchmark_entry_points import entry_points, open_searchers
from benchmark_peers import cold_queries, default_space, indexing, whole_runs
from benchmark_release import cluster_queries, first_minutes
from benchmark_scale import scale
from testbed import Testbed, add_folders

SECTIONS = {
    section.__name__: section
    for section in (
        whole_runs,
        cold_queries,
        indexing,
        default_space,
        first_minutes,
        cluster_queries,
        entry_points,
        open_searchers,
        scale,
        alignment,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--repeats", type=int, default=3, help="of the short commands beside a peer")
    parser.add_argument("--release", type=Path, help="a checkout of the last release")
    parser.add_argument("--cluster", metavar="URL", help="OpenSearch nodes, for cluster_queries")
    add = parser.add_argument_group("alignment").add_argument
    add("--methods", nargs="+", choices=ROWS, default=list(ROWS))
    add("--vecmap", type=Path, help="a checkout of artetxem/vecmap")
    add("--fasttext", type=Path, help="a checkout of facebookresearch/fastText")
    options = vars(parser.parse_args())
    for name in options.pop("only"):
        SECTIONS[name](Testbed(**options))
        print()


if __name__ == "__main__":
    main()
