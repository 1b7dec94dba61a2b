"""MAP and time of `hybrid` on all topics, with the local engine and with a cluster. It replaces testbed-* there."""

import argparse
import time

from testbed import COLLECTIONS, Testbed, add_folders, print_row

from clesearch import build_cluster_index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--cluster", required=True, metavar="URL")
    parser.add_argument("--space", default="default", help="default, or an alignment method")
    parser.add_argument("--collections", nargs="+", choices=COLLECTIONS, default=["wikiqa", "packages-de"])
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    bed, cluster = Testbed(arguments.data, arguments.work), arguments.cluster

    print_row("Collection", "Topics", "Local MAP", "Cluster MAP", "Local ms a topic", "Cluster ms a topic", header=True)
    for collection in arguments.collections:
        source, name, space = COLLECTIONS[collection], f"testbed-{collection}", bed.space(arguments.space)
        documents = bed.data / source.documents
        build_cluster_index(documents, name, source.language, cluster=cluster, space=space, overwrite=True)
        means, times = [], []
        for index, where in ((bed.index(collection, arguments.space), None), (name, cluster)):
            start = time.perf_counter()
            precisions = bed.average_precisions(collection, index, cluster=where)
            means.append(sum(precisions) / len(precisions))
            times.append(round(1000 * (time.perf_counter() - start) / len(precisions)))
        print_row(collection, len(precisions), *means, *times)


if __name__ == "__main__":
    main()
