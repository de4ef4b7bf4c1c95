"""Starting the web page's server."""

import logging
import socket
import sys
from collections.abc import Collection

import waitress

from rockburst.app.web.champion import Champion
from rockburst.app.web.routes import MAX_GRADINGS, MAX_UPLOAD, create_app
from rockburst.errors import UserError

SPARE_THREADS = 4
"""These answer the health check and the form while the others grade tables."""


def serve(uri: str, host: str, port: int, allowed: Collection[str], language: str | None) -> None:
    """Answer requests until interrupted. With no `language`, each browser chooses its own."""
    champion = Champion(uri)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}, port {port} ({error}). Try --port.") from None
    if champion.is_alias:
        champion.refresh()
    if champion.serving.loaded:
        print(f"Model: {champion.serving.loaded.name}.", file=sys.stderr)
    else:
        print(f"There is no model yet. {champion.serving.trouble}", file=sys.stderr)
    champion.follow()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    address = f"http://{_name_to_type(host)}:{listener.getsockname()[1]}/"
    print(f"Open {address} (Ctrl+C stops it).", flush=True)
    waitress.create_server(
        create_app(champion, [host, *allowed], language),
        sockets=[listener],
        threads=MAX_GRADINGS + SPARE_THREADS,
        max_request_body_size=5 * MAX_UPLOAD,  # The page itself explains a file that is too large.
    ).run()


def _name_to_type(host: str) -> str:
    """Give the host name to put in a browser's URL, for the address that is listened on."""
    if host in ("0.0.0.0", "::"):
        return "localhost"
    return f"[{host}]" if ":" in host else host
