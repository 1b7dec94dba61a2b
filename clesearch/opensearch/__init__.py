"""An index in an OpenSearch cluster: a second engine behind the same weighted query."""

SHARDS, REPLICAS = 4, 1
MAX_HITS = 10_000
"""OpenSearch's usual `max_result_window`."""


class ClusterError(OSError):
    """The cluster could not be reached, or did not do all that was asked. The message is one line."""
