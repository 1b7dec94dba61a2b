"""Where a cluster is, and what the environment says about reaching it safely."""

import base64
import ipaddress
import math
import os
import ssl
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

from clesearch.support.errors import InputError

USER, PASSWORD, CA, TIMEOUT = (f"CLESEARCH_OPENSEARCH_{name}" for name in ("USER", "PASSWORD", "CA", "TIMEOUT"))


@dataclass(frozen=True)
class Access:
    nodes: list[dict[str, Any]]
    """As the client takes them."""
    timeout: float
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def of(cls, urls: str) -> Self:
        """No message repeats a URL that is refused, since it may hold a password."""
        if not isinstance(urls, str):
            raise InputError(f"a cluster is named by URLs in one string, not by {type(urls).__name__}")
        if "@" in urls:
            raise InputError(f"a cluster's URL must not hold credentials; set {USER} and {PASSWORD}")
        nodes = [_node(url.strip()) for url in urls.split(",")]
        user, password = os.environ.get(USER), os.environ.get(PASSWORD)
        if not user and not password:
            return cls(nodes, _timeout(), {}, ())
        if not user or not password:
            raise InputError(f"set both {USER} and {PASSWORD}, or neither")
        if not all(node["use_ssl"] or _is_loopback(node["host"]) for node in nodes):
            raise InputError("credentials are not sent over plain http, except to loopback; use https")
        token = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()  # the client would insist on Latin-1
        return cls(nodes, _timeout(), {"authorization": f"Basic {token}"}, (token, f"{user}:{password}", password))

    def redacted(self, text: str) -> str:
        """A proxy may quote the request that it rejects."""
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return text


def _node(url: str) -> dict[str, Any]:
    wrong = InputError("a cluster is named by URLs such as https://host:9200, with commas between them")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise wrong from None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise wrong
    if port == 0 or " " in url or not url.isprintable():
        raise wrong
    node = {"host": parts.hostname, "url_prefix": parts.path.rstrip("/")}
    if parts.scheme == "http":
        return node | {"use_ssl": False, "port": port or 80}
    return node | {"use_ssl": True, "port": port or 443, "verify_certs": True, "ca_certs": _authorities()}


def _authorities() -> str | None:
    if path := os.environ.get(CA) or None:
        try:
            ssl.create_default_context(cafile=path)
        except OSError:
            raise InputError(f"{CA} must name a readable file of PEM certificates", path) from None
    return path


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _timeout() -> float:
    try:
        seconds = float(os.environ.get(TIMEOUT) or 60)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise InputError(f"{TIMEOUT} must be a number of seconds above 0, up to a day")
    return seconds
