"""From an address and a generator to a running server."""

import os
import socket

import uvicorn

from qgen.errors import QgenError
from qgen.generator import Generator
from qgen.server.api import create_app
from qgen.server.gate import is_loopback
from qgen.server.limits import Limits
from qgen.server.workers import Workers


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any that is free."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        raise QgenError(
            f"Cannot listen on {host}, port {port} ({_cause(error)}). Choose another --host or --port."
        ) from error
    # asyncio sets this only on sockets of its own making, and without it each reply's body waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _cause(error: Exception) -> str:
    number = getattr(error, "errno", None) or 0
    return os.strerror(number) if number > 0 else "no such address"


def is_private(listener: socket.socket) -> bool:
    return is_loopback(listener.getsockname()[0])


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def build_server(
    generator: Generator, listener: socket.socket, host: str, limits: Limits, workers: Workers | None = None
) -> uvicorn.Server:
    """A server to start with `run([listener])`. `host` is the name that `listener` was made from."""
    app = create_app(generator, limits, (host.lower(),) if is_private(listener) else None, workers)
    # There is no access log, which would hold the names of people's files.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=3
    )
    return uvicorn.Server(config)
