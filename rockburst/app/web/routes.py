"""The web page's addresses. Nothing is kept between requests but the model."""

import io
import threading
from collections.abc import Collection
from contextlib import ExitStack

from flask import Flask, Response, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from rockburst.app.languages import LANGUAGES, in_language
from rockburst.app.predict import write
from rockburst.app.report.legend import record
from rockburst.app.report.page import PAGES
from rockburst.app.web import rock
from rockburst.app.web.champion import Champion, NoModel
from rockburst.app.web.guards import guard
from rockburst.app.web.uploads import Unsettled, read_report
from rockburst.app.words import plain
from rockburst.errors import UserError
from rockburst.tables.project.template import template_bytes
from rockburst.task.language import _

MAX_UPLOAD = 10_000_000
MAX_GRADINGS = 4
"""How many tables are graded at once. A further request is told to try again."""
TYPES = {
    "html": "text/html",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def create_app(
    champion: Champion, hosts: Collection[str] = (), language: str | None = None
) -> Flask:
    """Build the web page.

    Args:
        champion: What holds the model.
        hosts: The names that it answers to besides loopback's, on any port.
        language: The language of every visitor who has not chosen one. By default, the browser's.
    """
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD
    guard(app, hosts)
    gradings = threading.BoundedSemaphore(MAX_GRADINGS)

    @app.before_request
    def begin() -> None:
        g.serving = champion.serving  # One request sees one model, whatever the alias does.
        g.cleanup = ExitStack()
        chosen = request.args.get("language")
        if chosen not in LANGUAGES:
            chosen = language or request.accept_languages.best_match(LANGUAGES, "en")
        g.cleanup.enter_context(in_language(chosen))

    @app.teardown_request
    def end(error: BaseException | None) -> None:
        if "cleanup" in g:
            g.cleanup.close()

    @app.get("/health")
    def health() -> dict[str, str | None]:
        loaded = g.serving.loaded
        return {"status": g.serving.status, "model": loaded.name if loaded else None}

    @app.get("/")
    def home() -> str:
        fields = rock.form(g.serving.loaded.model) if g.serving.loaded else {}
        return _render("web.html", limit=MAX_UPLOAD, languages=LANGUAGES, **fields)

    @app.get("/serving")
    def serving() -> str:
        return _render("serving.html")

    @app.get("/template.xlsx")
    def template() -> Response:
        return Response(template_bytes(), mimetype=TYPES["xlsx"])

    @app.get("/rock")
    def one_rock() -> str:
        loaded, risk = g.serving.required(), _risk()
        answer = rock.graded(loaded.model.at_risk(risk), request.args)
        return _render("rock.html", name=loaded.name, record=record(loaded, risk), **answer)

    @app.post("/report", defaults={"form": "html"})
    @app.post("/workbook", defaults={"form": "xlsx"})
    def table(form: str) -> Response | tuple[str, int]:
        loaded = g.serving.required()
        # The page sends the model that it shows, so that nothing comes from another version.
        if request.form.get("shown", loaded.name) != loaded.name:
            return _render("serving.html"), 409
        if not gradings.acquire(blocking=False):
            return _refusal(_("The server is busy with other tables. Try again in a moment."), 503)
        g.cleanup.callback(gradings.release)
        content = io.BytesIO()
        write(read_report(loaded, request.files, request.form, _risk()), form, content)
        return Response(content.getvalue(), mimetype=TYPES[form])

    @app.errorhandler(NoModel)
    def no_model(error: NoModel) -> tuple[str, int]:
        return _refusal(str(error), 503)

    @app.errorhandler(Unsettled)
    def ask(error: Unsettled) -> tuple[str, int]:
        text = plain(g.serving.loaded.model.task, str(error))
        return _render("question.html", message=text, **vars(error)), 422

    @app.errorhandler(UserError)
    def refuse(error: UserError) -> tuple[str, int]:
        return _refusal(plain(g.serving.loaded.model.task, str(error)), 422)

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(error: Exception) -> tuple[str, int]:
        text = _("The files may have {megabytes} MB in all.")
        return _refusal(text.format(megabytes=MAX_UPLOAD // 10**6), 413)

    return app


def _render(template: str, /, **values: object) -> str:
    """Fill an HTML template with these values and the state of the served model."""
    return PAGES.get_template(template).render(values, serving=g.serving)


def _refusal(message: str, status: int) -> tuple[str, int]:
    """Make the response that tells the user why a request failed, with its HTTP status."""
    return _render("question.html", message=message, question=None), status


def _risk() -> float | None:
    """Read the request's accepted chance of a burst above the plan, or None if blank."""
    text = request.values.get("risk")
    try:
        return float(text) if text else None
    except ValueError:
        message = _("The risk is a number such as 0.2, not {text!r}.")
        raise UserError(message.format(text=text)) from None
