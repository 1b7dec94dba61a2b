"""The socket, and uvicorn on it."""

import ipaddress
import logging
import os
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from clesearch.serve.app import make_app
from clesearch.serve.catalogue import Catalogue
from clesearch.support.errors import InputError, first_line

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"cannot listen on {host!r}: {first_line(error)}") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"cannot listen on {host}, port {port}: {cause}; --port 0 picks a free port") from None
    # asyncio sets this only on sockets of its own making. Without it, a reused connection waits 40 ms for each body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(catalogue: Catalogue, listener: socket.socket, origins: Sequence[str] = ()) -> None:
    """Until Ctrl-C or SIGTERM."""
    host, port = listener.getsockname()[:2]
    is_local = ipaddress.ip_address(host).is_loopback
    app = make_app(catalogue, is_local=is_local, origins=origins)
    config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none", lifespan="on")
    if not is_local:
        log.warning("there is no login: whoever can reach this address can read every document")
    log.info("ready at http://%s:%d/ (Ctrl-C stops it)", f"[{host}]" if ":" in host else host, port)
    with suppress(KeyboardInterrupt):  # uvicorn raises it again once it has shut down
        uvicorn.Server(config).run([listener])
