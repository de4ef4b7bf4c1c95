"""Which requests the web page answers: those to its own names, and from its own pages."""

from collections.abc import Collection
from urllib.parse import urlsplit

from flask import Flask, Request, Response, abort, request

LOOPBACK = ("localhost", "127.0.0.1", "::1")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, hosts: Collection[str]) -> None:
    """Make the app refuse other sites' requests. `hosts` are its names besides loopback's."""
    own_names = {_host_name(host) for host in hosts} - {"", *LOOPBACK}

    @app.before_request
    def refuse_other_sites() -> None:
        # Otherwise any site could point a name of its own at this machine, and read the answers.
        if _host_name(request.host) not in {*LOOPBACK, *own_names}:
            abort(400, "This server does not answer to that name. Start it with --allowed-host.")
        if request.method == "POST" and _is_cross_origin(request, own_names):
            abort(403, "This server takes files only from its own page.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _is_cross_origin(sent: Request, own_names: Collection[str]) -> bool:
    """Say whether a browser sent this from another site. A program sends neither header."""
    if "Sec-Fetch-Site" in sent.headers:
        return sent.headers["Sec-Fetch-Site"] not in ("same-origin", "none")
    if sent.origin is None:
        return False
    address = sent.origin.partition("://")[2]
    # A proxy may put its own address in the Host header, and leave the name that was typed here.
    proxied = _host_name(sent.host) in LOOPBACK and _host_name(address) in own_names
    return address != sent.host and not proxied


def _host_name(address: str) -> str:
    """Give an address without its port, or "" if it is no address."""
    bare_ipv6 = address.count(":") > 1 and "[" not in address
    try:
        return urlsplit(f"//[{address}]" if bare_ipv6 else f"//{address}").hostname or ""
    except ValueError:
        return ""
