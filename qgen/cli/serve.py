"""`qgen serve`: the HTTP API and its page."""

import signal
from contextlib import closing, suppress
from typing import Annotated

from typer import Option

from qgen.cli.options import Assignments, BatchSize, Config, Device, Model, Precision, note, open_generator
from qgen.errors import import_extra

_BATCH = 64  # A document gives way to other requests between its batches.


def serve(
    model: Model = None,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="P", help="0 takes any free port.")] = 8000,
    config: Config = None,
    assignments: Assignments = None,
    device: Device = "auto",
    precision: Precision = "auto",
    batch_size: BatchSize = None,
) -> None:
    """Serve a web page and a JSON API."""
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "server", "qgen serve")
    from qgen.server import hosting
    from qgen.server.limits import Limits
    from qgen.server.workers import Workers

    with hosting.listen(host, port) as listener:
        generator = open_generator(model, config, assignments, device, precision, batch_size or _BATCH)
        workers = Workers(generator)
        server = hosting.build_server(generator, listener, host, Limits(), workers)
        if not hosting.is_private(listener):
            note("Anyone who can reach this address can use the server: it has no password and no encryption.")
        print(f"Serving at {hosting.address(listener)} (Ctrl-C stops it)", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has shut down.
        with closing(workers), suppress(KeyboardInterrupt):
            server.run([listener])
