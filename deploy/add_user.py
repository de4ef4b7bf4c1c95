"""Give a colleague an account on the server that MLFLOW_TRACKING_URI names. Log in as admin."""

import argparse
import secrets

from experiments.command import command
from rockburst.store.connection import connect

ROLE, WORKSPACE = "researcher", "default"  # login.py looks for this role


@command
def main() -> None:
    """Create the account, and print its login."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument(
        "--researcher", action="store_true", help="may sweep and promote (default: may only read)"
    )
    options = parser.parse_args()

    from mlflow.server.auth.client import AuthServiceClient

    accounts = AuthServiceClient(connect().tracking_uri)
    password = secrets.token_hex(16)
    accounts.create_user(options.name, password)
    print(f"MLFLOW_TRACKING_USERNAME={options.name}\nMLFLOW_TRACKING_PASSWORD={password}")
    if not options.researcher:
        return
    role = next((role for role in accounts.list_roles(WORKSPACE) if role.name == ROLE), None)
    if not role:
        role = accounts.create_role(WORKSPACE, ROLE)
        for kind in ("experiment", "registered_model"):
            accounts.add_role_permission(role.id, kind, "*", "MANAGE")
    accounts.assign_role(options.name, role.id)


if __name__ == "__main__":
    main()
