"""Every error as JSON of one shape, without tracebacks or paths."""

import json
import logging
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from clesearch.opensearch import ClusterError
from clesearch.search.operators import BadQuery
from clesearch.search.shards import UnknownDocument
from clesearch.serve.pool import CannotOpen
from clesearch.support.errors import InputError

log = logging.getLogger(__name__)

EXPECTED = (HTTPException, RequestValidationError, InputError, CannotOpen, ClusterError)
_LONGEST_MESSAGE = 300
_UNAVAILABLE = "the index cannot be searched this way now; the server's log says why"


class BadRequest(InputError):
    """Its message holds nothing but what the client sent or may know."""


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    # As ASCII, since a message may quote a lone surrogate.
    body = json.dumps({"error": {"status": status, "message": message[:_LONGEST_MESSAGE]}})
    return Response(body, status, headers, "application/json")


async def explain_failure(_: Request, error: Exception) -> Response:
    """For the `EXPECTED` errors."""
    match error:
        case HTTPException():
            return failure(error.status_code, str(error.detail).lower(), error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            place = "body" if first["type"] == "json_invalid" else ".".join(map(str, first["loc"][1:])) or "body"
            return failure(400, f"{place[:80]}: {first['msg'].removeprefix('Value error, ')}")
        case UnknownDocument():
            return failure(404, str(error))
        case BadRequest() | BadQuery():
            return failure(400, str(error))
        case InputError() | ClusterError():  # the request is sound, and the message may name a file or a node
            log.error("%s", error)
    return failure(503, _UNAVAILABLE)
