"""The server's login: MLflow's own, with two refusals that it has no settings for.

MLflow lets any account create an experiment or a registered model, and makes the creator its
manager. An account that may only read could then own the name that is served. MLflow also has no
switch for its Assistant, whose tools run commands on the server.
"""

import json

from flask import Response, request
from mlflow.server import auth
from werkzeug.datastructures import Authorization

RESEARCHER = "researcher"
"""The role of those who may sweep and promote."""
CREATING = ("/mlflow/experiments/create", "/mlflow/registered-models/create")
ASSISTANT = "/ajax-api/3.0/mlflow/assistant"


def authenticate() -> Authorization | Response:
    """Give the request's login, or the response that refuses it."""
    login = auth.authenticate_request_basic_auth()
    if not isinstance(login, Authorization):
        return login
    if request.path.startswith(ASSISTANT):
        return _refusal("The Assistant is turned off on this server")
    if request.path.endswith(CREATING) and not _may_create(str(login.username)):
        return _refusal("This account may only read")
    return login


def _may_create(name: str) -> bool:
    user = auth.store.get_user(name)
    return user.is_admin or RESEARCHER in [r.name for r in auth.store.list_user_roles(user.id)]


def _refusal(reason: str) -> Response:
    body = json.dumps({"error_code": "PERMISSION_DENIED", "message": reason})
    return Response(body, status=403, mimetype="application/json")
