"""What holds for every request: its host, its size, the response's headers, and a last resort for errors."""

import ipaddress
import logging
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clesearch.serve.failures import failure
from clesearch.serve.schema import MAX_BODY_BYTES

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+))(?::\d*)?")
_TOO_LARGE = f"the body is larger than {MAX_BODY_BYTES:,} bytes"


class Guard:
    def __init__(self, app: ASGIApp, is_local: bool) -> None:
        self._app, self._is_local = app, is_local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        has_begun, received = False, 0

        async def receive_bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:  # a chunked body declares no length
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive_bounded, send_with_headers)
        except Exception:
            if has_begun:
                raise
            log.exception("a request failed")
            await failure(500, "the server failed; its log says why")(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> ASGIApp | None:
        # Or any site could point its own name at 127.0.0.1, and read the collection through a visitor's browser.
        if self._is_local and not _is_loopback(headers.get("host", "")):
            return failure(403, "this server answers only to localhost and loopback addresses")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return failure(413, _TOO_LARGE)
        return None


def _is_loopback(host: str) -> bool:
    parts = _HOST.fullmatch(host.lower())
    name = parts[1] or parts[2] if parts else ""
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
