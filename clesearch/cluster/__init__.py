"""An index whose documents are in OpenSearch. This is where `index` and `opensearch` meet."""

from clesearch.index.capabilities import Support
from clesearch.opensearch import MAX_HITS, REPLICAS, SHARDS

__all__ = ["CLUSTER", "REPLICAS", "SHARDS"]

CLUSTER = Support("a cluster", searches_vectors=False, max_hits=MAX_HITS)
