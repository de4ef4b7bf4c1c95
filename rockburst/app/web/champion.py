"""The model that the web page serves. It follows an alias, such as a registry's champion."""

import re
import threading
import time

from rockburst.errors import UserError
from rockburst.store.connection import connect, explained
from rockburst.store.loading import LoadedModel, open_model, resolve


class Champion:
    """Any URI but an alias names one model for good, and is opened at once."""

    def __init__(self, uri: str) -> None:
        self.uri, self.follows = uri, bool(re.fullmatch(r"models:/[^/@]+@.+", uri))
        self.loaded = None if self.follows else open_model(uri)
        self._source, self._checked, self._lock = "", 0.0, threading.Lock()

    def current(self, max_age: float = 0) -> LoadedModel:
        """The model, once the registry has been asked, unless that was done `max_age` seconds ago.

        While the registry cannot be reached, the last model goes on answering.
        """
        if self.loaded and (not self.follows or time.monotonic() - self._checked < max_age):
            return self.loaded
        with self._lock:
            try:
                with explained():
                    source = resolve(connect(), self.uri)[1]
                if not self.loaded or source != self._source:
                    self.loaded, self._source = open_model(source), source
            except UserError:
                if not self.loaded:
                    raise
            self._checked = time.monotonic()
            return self.loaded
