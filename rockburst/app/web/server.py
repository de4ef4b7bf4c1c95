"""The routes and the server. It keeps nothing between requests but the model."""

import io
import logging
import socket
import sys
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

import waitress
from flask import Flask, Response, abort, request
from werkzeug.exceptions import RequestEntityTooLarge

from rockburst.app.predict import check_size, write
from rockburst.app.report.legend import record
from rockburst.app.report.page import PAGES
from rockburst.app.web import rock
from rockburst.app.web.champion import Champion
from rockburst.app.web.uploads import Unsettled, read_report
from rockburst.app.words import plain
from rockburst.errors import UserError

MAX_UPLOAD = 10_000_000
LOOPBACK = ("localhost", "127.0.0.1", "::1")
TYPES = {
    "html": "text/html",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(uri: str, host: str, port: int, allowed: Collection[str]) -> None:
    """Answer until interrupted."""
    champion = Champion(uri)
    app = create_app(champion, [host, *allowed])
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}, port {port} ({error}). Try --port.") from None
    try:
        print(f"Model: {champion.current().name}.", file=sys.stderr)
    except UserError as error:
        print(f"There is no model yet. {error}", file=sys.stderr)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    print(f"Open http://{shown}:{listener.getsockname()[1]}/ (Ctrl+C stops it).", flush=True)
    # The margin lets the page itself explain a file that is too large.
    waitress.create_server(app, sockets=[listener], max_request_body_size=5 * MAX_UPLOAD).run()


def create_app(champion: Champion, hosts: Collection[str] = ()) -> Flask:
    """`hosts` are the names that it answers to besides loopback's, on any port."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD
    names = {_host_name(host) for host in (*LOOPBACK, *hosts)} - {""}

    @app.before_request
    def check_host() -> None:
        # Otherwise any site could point a name of its own at this machine, and read the answers.
        if _host_name(request.host) not in names:
            abort(400, "This server does not answer to that name. Start it with --allowed-host.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.get("/health")
    def health() -> dict[str, str | None]:
        return {"status": "ok", "model": champion.loaded.name if champion.loaded else None}

    @app.get("/")
    def home() -> str:
        try:
            loaded = champion.current()
        except UserError as error:
            return _render("web.html", loaded=None, trouble=error)
        return _render("web.html", loaded=loaded, limit=MAX_UPLOAD, **rock.form(loaded.model))

    @app.get("/rock")
    def one_rock() -> str:
        loaded, risk = champion.current(max_age=5), _risk()
        answer = rock.graded(loaded.model.at_risk(risk), request.args)
        return _render("rock.html", name=loaded.name, record=record(loaded, risk), **answer)

    @app.post("/report", defaults={"form": "html"})
    @app.post("/workbook", defaults={"form": "xlsx"})
    def table(form: str) -> Response:
        report = read_report(champion.current(), request.files, request.form, _risk())
        check_size(report.table, "html")
        write(report, form, content := io.BytesIO())
        return Response(content.getvalue(), mimetype=TYPES[form])

    @app.errorhandler(UserError)
    def refused(error: UserError) -> tuple[str, int]:
        asked = vars(error) if isinstance(error, Unsettled) else {"question": None}
        text = plain(champion.loaded.model.task, str(error)) if champion.loaded else str(error)
        return _render("question.html", message=text, **asked), 422 if champion.loaded else 503

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(_: Exception) -> tuple[str, int]:
        text = f"The files may have {MAX_UPLOAD // 10**6} MB in all. rockburst predict takes more."
        return _render("question.html", message=text, question=None), 413

    return app


def _render(template: str, /, **values: object) -> str:
    return PAGES.get_template(template).render(values)


def _risk() -> float | None:
    text = request.values.get("risk")
    try:
        return float(text) if text else None
    except ValueError:
        raise UserError(f"The risk is a number such as 0.2, not {text!r}.") from None


def _host_name(address: str) -> str:
    """Without its port, and "" if it is no address."""
    bare_ipv6 = address.count(":") > 1 and "[" not in address
    with suppress(ValueError):
        return urlsplit(f"//[{address}]" if bare_ipv6 else f"//{address}").hostname or ""
    return ""
