"""What a cluster cannot serve. It has no document vectors to search, and returns a bounded number of hits."""

from clesearch.errors import InputError
from clesearch.opensearch import MAX_HITS
from clesearch.search.models import MODELS, Settings

CLUSTER_MODELS = [name for name, model in MODELS.items() if model.aggregation in (None, "whitened")]


def require_servable(cluster: str | None, settings: Settings, hits: int = 1) -> None:
    if cluster is None:
        return
    if settings.model not in CLUSTER_MODELS:
        advice = f"choose from {', '.join(CLUSTER_MODELS)}"
        raise InputError(f"a cluster cannot serve {settings.model}, which searches document vectors; {advice}")
    if MODELS[settings.model].fusion:
        if settings.lambda_ == 0:
            raise InputError("a cluster cannot serve lambda 0, since its candidates come from the sparse side")
        if settings.depth == "all" or (settings.depth or 0) > MAX_HITS:
            raise InputError(f"a cluster cannot serve depth {settings.depth}; the limit is {MAX_HITS:,}")
    if hits > MAX_HITS:
        raise InputError(f"a cluster cannot serve {hits:,} hits; the limit is {MAX_HITS:,}")
