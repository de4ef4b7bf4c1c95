"""Write random passwords to `.env` in this folder, where Docker Compose reads them."""

import os
import secrets
import sys
from functools import partial

NAMES = (
    "ADMIN_PASSWORD",
    "SCORING_PASSWORD",
    "DATABASE_PASSWORD",
    "BUCKET_PASSWORD",
    "SESSION_KEY",
)

if __name__ == "__main__":
    try:
        with open(".env", "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.writelines(f"{name}={secrets.token_hex(24)}\n" for name in NAMES)
    except FileExistsError:
        sys.exit("Error: .env exists. It is kept, because the stored data needs its passwords.")
    print("Wrote .env. Log in as admin with its ADMIN_PASSWORD.")
