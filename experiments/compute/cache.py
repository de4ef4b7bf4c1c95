"""Results on disk, named by their content. Several processes and machines may share the folder."""

import os
import pickle
import warnings
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

import platformdirs
from filelock import FileLock

from experiments.config.provenance import code_hash
from rockburst.errors import Inapplicable, UserError
from rockburst.evaluation.fits import Compute, Job
from rockburst.tables.files import DRAFT, write_whole
from rockburst.task.digest import digest

# These modules only choose a job's rows, which are hashed anyway, so editing them refits nothing.
CHOOSE_ROWS = frozenset({"rockburst.cases.table", "rockburst.cases.summary"})
SUFFIX = ".fit"


@dataclass(frozen=True)
class Cache:
    """A folder of jobs' results, each named by a hash of the job and of the code that it runs."""

    folder: Path

    @classmethod
    def open(cls) -> Self:
        """Open the folder that ROCKBURST_CACHE names, or the user's, which must be writable."""
        default = platformdirs.user_cache_path("rockburst") / "fits"
        cache = cls(Path(os.environ.get("ROCKBURST_CACHE") or default).expanduser().absolute())
        try:
            cache.folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=cache.folder).close()
        except OSError as error:
            raise cache._unwritable(error) from error
        return cache

    def __contains__(self, job: Job) -> bool:
        return self._path(job).exists()

    def computer(self) -> Compute:
        """Make a function that gives a job's result: from memory, from disk, or computed."""
        results: dict[str, Any] = {}

        def compute(job: Job) -> Any:
            if job.key not in results:
                stored = getattr(job, "costly", True)
                results[job.key] = (
                    (self._read(job) or self._compute(job, compute)) if stored else job(compute)
                )
            if isinstance(results[job.key], Inapplicable):
                raise results[job.key]
            return results[job.key]

        return compute

    def trim(self, gigabytes: float) -> None:
        """Delete the entries that were used longest ago, down to this size."""
        entries = []
        for path in (*self.folder.glob(f"??/*{SUFFIX}*"), *self.folder.glob(f"??/.*{DRAFT}")):
            with suppress(OSError):  # another sweep may be trimming too
                status = path.stat()
                entries.append((status.st_mtime, max(status.st_size, 4096), path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > gigabytes * 1e9:
                path.unlink(missing_ok=True)

    def _path(self, job: Job) -> Path:
        """Give the file for a job's result, named by a hash of the job and of its code."""
        key = digest(job.key, code_hash((type(job).__module__, *job.recipe.targets), CHOOSE_ROWS))
        return self.folder / key[:2] / (key[2:] + SUFFIX)

    def _read(self, job: Job) -> Any:
        """Load a job's result and mark it as just used. Give None if it is absent or damaged."""
        path = self._path(job)
        try:
            content = zlib.decompress(path.read_bytes())
        except OSError, zlib.error:  # absent, or it fails its checksum
            return None
        with suppress(OSError):
            os.utime(path)
        return pickle.loads(content)

    def _compute(self, job: Job, compute: Compute) -> Any:
        """Compute and store a job's result under a lock, unless another process just has."""
        path = self._path(job)
        lock = FileLock(path.with_name(path.name + ".lock"))
        try:
            lock.acquire(poll_interval=0.01)
        except OSError as error:
            raise self._unwritable(error) from error
        try:
            return self._read(job) or self._write(path, _quietly(job, compute))
        finally:
            lock.release()

    def _write(self, path: Path, result: Any) -> Any:
        """Pickle a result to this file, whole or not at all, and give the result back."""
        try:
            write_whole(path, zlib.compress(pickle.dumps(result, protocol=5), level=0))
        except OSError as error:
            raise self._unwritable(error) from error
        return result

    def _unwritable(self, error: OSError) -> UserError:
        """Make the error that tells the user that the cache folder cannot be written."""
        return UserError(
            f"The cache folder {self.folder} cannot be written ({error.strerror}). "
            "Set ROCKBURST_CACHE to another."
        )


def _quietly(job: Job, compute: Compute) -> Any:
    """The job's result, or the reason why it does not apply. Libraries' warnings are silenced."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return job(compute)
        except Inapplicable as reason:
            return reason
