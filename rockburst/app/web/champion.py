"""The model that the web page serves. It follows an alias, such as a registry's champion.

A thread of its own asks the registry, so no request ever waits for it.
"""

import re
import threading
import time
from dataclasses import dataclass, replace
from typing import Literal

from rockburst.errors import UserError
from rockburst.store.connection import connect, explained
from rockburst.store.loading import LoadedModel, open_model, resolve
from rockburst.task.language import _

POLL_SECONDS = 2
SILENCE_SECONDS = 10
"""A registry that has not confirmed the model for this long counts as unreachable."""
RELOAD_SECONDS = 30
"""A version that did not load is tried again after this long."""


class NoModel(UserError):
    """There is no model that may answer."""


@dataclass(frozen=True)
class Serving:
    """What the registry last said, and the model that follows from it."""

    loaded: LoadedModel | None = None
    source: str = ""
    """The URI of the version that the alias named."""
    trouble: str = ""
    """Why there is no model, or why the registry could not confirm this one."""
    confirmed_at: float | None = None
    """When the registry last named this version. None if the model needs no confirming."""

    @property
    def status(self) -> Literal["ok", "unconfirmed", "no model"]:
        """Say whether a model answers, and whether the registry is known to stand by it."""
        if not self.loaded:
            return "no model"
        if self.confirmed_at is None:
            return "ok"
        silent = time.monotonic() - self.confirmed_at > SILENCE_SECONDS
        return "unconfirmed" if self.trouble or silent else "ok"

    def required(self) -> LoadedModel:
        """Give the model, or raise `NoModel`."""
        if not self.loaded:
            raise NoModel(" ".join([_("There is no model to answer with."), self.trouble]))
        return self.loaded


class Champion:
    """Holds the model to serve. Any URI but an alias names one model for good."""

    def __init__(self, uri: str) -> None:
        self.uri = uri
        self.is_alias = bool(re.fullmatch(r"models:/[^/@]+@.+", uri))
        self.serving = Serving() if self.is_alias else Serving(open_model(uri))

    def follow(self) -> None:
        """Start the thread that keeps up with the alias."""
        if self.is_alias:
            threading.Thread(target=self._poll, daemon=True).start()

    def refresh(self) -> None:
        """Serve the version that the alias now names. If the registry is down, keep the last."""
        try:
            with explained():
                client = connect()
                try:
                    source = resolve(client, self.uri)[1]
                except UserError as withdrawn:
                    self.serving = Serving(trouble=str(withdrawn))
                    return
        except UserError as outage:
            self.serving = replace(self.serving, trouble=str(outage))
            return
        self._serve(source)

    def _serve(self, source: str) -> None:
        """Serve the version at this URI, loading it if it is new or if a retry is due."""
        before, now = self.serving, time.monotonic()
        if source == before.source and before.loaded:
            self.serving = Serving(before.loaded, source, confirmed_at=now)
        elif source != before.source or now - (before.confirmed_at or 0) > RELOAD_SECONDS:
            try:
                self.serving = Serving(open_model(source), source, confirmed_at=time.monotonic())
            except UserError as damage:
                self.serving = Serving(None, source, str(damage), now)

    def _poll(self) -> None:
        """Ask the registry every few seconds, for ever, which version the alias names."""
        while True:
            try:
                self.refresh()
            except Exception as error:  # If this thread ended, the page would never follow again.
                self.serving = replace(self.serving, trouble=str(error))
            time.sleep(POLL_SECONDS)
