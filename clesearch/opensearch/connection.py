"""Requests through the official client. Each gives a whole answer, if need be after retries, or one line of error."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import orjson

from clesearch.opensearch import ClusterError
from clesearch.opensearch.access import CA, PASSWORD, TIMEOUT, USER, Access
from clesearch.support.errors import InputError, first_line

try:
    import opensearchpy
except ModuleNotFoundError:
    raise InputError("a cluster needs OpenSearch's client: pip install 'opensearch-py>=3,<4'") from None

T = TypeVar("T")
Json = dict[str, Any]

PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0)
"""In seconds, before each retry."""
PASSING = (429, 500, 502, 503, 504)
"""Statuses that a busy cluster gives, or one that has just lost a node."""
_LONGEST_CAUSE = 300


class Incomplete(Exception):
    """An answer that reports success, but for a part of the work only."""


class Missing(ClusterError):
    """The index, alias or document is not there."""


class _Serializer(opensearchpy.JSONSerializer):
    def loads(self, s: str) -> Any:
        return orjson.loads(s)


class Connection:
    """It may be shared between threads."""

    def __init__(self, urls: str) -> None:
        self._access = access = Access.of(urls)
        # The client would retry without a pause. It still sets aside a node that fails, so our retry goes to another.
        self._client = opensearchpy.OpenSearch(
            access.nodes,
            headers=access.headers,
            timeout=access.timeout,
            max_retries=0,
            retry_on_timeout=True,
            pool_maxsize=32,
            serializer=_Serializer(),
        )

    def call(self, doing: str, request: Callable[[Any], T], *, retry: bool = True) -> T:
        """`request` is given the client, reads the answer, and must be safe to repeat."""
        pauses = [*[0.0] * (len(self._access.nodes) - 1), *PAUSES] if retry else []
        while True:
            try:
                return request(self._client)
            except (opensearchpy.OpenSearchException, Incomplete) as error:
                if not pauses or not _may_pass(error):
                    kind = Missing if isinstance(error, opensearchpy.NotFoundError) else ClusterError
                    raise kind(self.message(doing, self._cause(error))) from None
            except (LookupError, TypeError, ValueError, AttributeError):
                raise ClusterError(self.message(doing, "the answer is not one of OpenSearch's")) from None
            time.sleep(pauses.pop(0))

    def message(self, doing: str, cause: str) -> str:
        printable = "".join(char if char.isprintable() else " " for char in self._access.redacted(cause))
        return f"OpenSearch: cannot {doing}: {printable[:_LONGEST_CAUSE]}"

    def _cause(self, error: Exception) -> str:
        match error:
            case opensearchpy.SSLError():
                return f"TLS failed ({error.error}); {CA} names a private authority's certificate"
            case opensearchpy.ConnectionTimeout():
                return f"no answer within {self._access.timeout:g} s; {TIMEOUT} allows more"
            case opensearchpy.ConnectionError():
                return f"no node can be reached ({error.error})"
            case opensearchpy.AuthenticationException() | opensearchpy.AuthorizationException():
                return f"access is denied (status {error.status_code}); check {USER}, {PASSWORD} and the user's rights"
            case opensearchpy.TransportError():
                reason = reason_of(error.info.get("error")) if isinstance(error.info, dict) else ""
                return f"status {error.status_code}" + (f", {reason}" if reason else "")
            case Incomplete():
                return str(error)
            case opensearchpy.SerializationError():
                return "the answer is not one of OpenSearch's"
        return first_line(error)

    def close(self) -> None:
        self._client.close()


def whole(answer: Json) -> Json:
    """Of a search or a count. OpenSearch answers 200 even if shards have failed or run out of time."""
    shards = answer["_shards"]
    if shards["failed"] or shards["successful"] < shards["total"]:
        reasons = [f" ({reason_of(failure.get('reason'))})" for failure in shards.get("failures", [])[:1]]
        raise Incomplete(f"only {shards['successful']} of {shards['total']} shards answered{''.join(reasons)}")
    if answer.get("timed_out") or answer.get("terminated_early"):
        raise Incomplete("the search timed out or was cut short")
    return answer


def reason_of(error: Any) -> str:
    """The innermost cause in one of OpenSearch's error objects."""
    if not isinstance(error, dict):
        return str(error or "")
    if inner := error.get("caused_by") or next(iter(error.get("root_cause") or ()), None):
        return reason_of(inner)
    return f"{error.get('type')}: {error.get('reason')}"


def _may_pass(error: Exception) -> bool:
    if isinstance(error, opensearchpy.ConnectionError):
        return not isinstance(error, opensearchpy.SSLError) or "CERTIFICATE" not in error.error.upper()
    return isinstance(error, Incomplete) or getattr(error, "status_code", None) in PASSING
