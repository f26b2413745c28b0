"""Finished fits: on disk, bounded in size, and the most recent ones in memory too."""

import logging
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from cachetools import Cache, LRUCache

from treegrowth import places
from treegrowth.fitting.fit import AnyFit, Fit, Sample
from treegrowth.fitting.request import Request
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior
from treegrowth.refusal import positive_setting

MEMORY_BYTES = 250_000_000
_log = logging.getLogger(__name__)

Stored: TypeAlias = dict[str, dict[str, Any]]
"""Arrays by group and name."""


def _stored_sample(fit: AnyFit) -> Stored:
    posterior, estimates = fit.posterior, fit.estimates._asdict()
    main = {"draws": posterior.draws, "core_seconds": fit.core_seconds, "outline": np.array(fit.target.outline, str)}
    return {"main": main, "sampler": posterior.sampler, "derived": posterior.derived, "estimates": estimates}


def _stored_results(fit: AnyFit) -> Stored:
    return {"results": fit.results._asdict()}


class FitCache:
    """Keeps each fit as draws and results apart, so that changing only the results costs no sampling."""

    def __init__(self, folder: Path | None = None, disk_bytes: int | None = None) -> None:
        self.folder = folder or places.home() / "fits"
        self.disk_bytes = disk_bytes or positive_setting("TREEGROWTH_CACHE_MB", 2000) * 1_000_000
        # By request, since equal keys may hide other ids or labels, which the sampler never sees.
        self._recent: LRUCache[Request, AnyFit] = LRUCache(
            MEMORY_BYTES, lambda fit: min(fit.posterior.nbytes, MEMORY_BYTES)
        )
        self._lock = threading.RLock()

    def _paths(self, key: str) -> list[Path]:
        """The lesson's own fits have a folder to themselves, which is never pruned."""
        return [folder / f"{key}.npz" for folder in (self.folder / "lesson", self.folder)]

    def get(self, request: Request) -> Fit[Any, Any] | None:
        """The whole fit, if it is here: from the request's usual engine, or else from the one that stood in."""
        with self._lock:
            if request not in self._recent:
                if (fit := self._load(request) or self._load(request.stand_in)) is None:
                    return None
                self._recent[request] = fit
            return self._recent[request]

    def _load(self, request: Request | None) -> AnyFit | None:
        if not request or (stored := self._read(request.key)) is None or (sample := self.sample(request)) is None:
            return None
        return Fit(request, *sample, request.target.results_type(**stored["results"]))

    def sample(self, request: Request) -> Sample | None:
        """The draws, even if the results that this request wants of them are not here."""
        if (stored := self._read(request.draws_key)) is None:
            return None
        main = stored["main"]
        target = request.outlined(tuple(map(str, main["outline"]))).target
        posterior = Posterior(target, main["draws"], stored["sampler"], stored["derived"])
        return Sample(posterior, Estimates(**stored["estimates"]), float(main["core_seconds"]))

    def put(self, fit: AnyFit) -> None:
        """Keep a fit: in memory alone, if the disk will not have it."""
        with self._lock:
            self._recent[fit.request] = fit
        try:
            self._write(fit.request.draws_key, _stored_sample(fit))
            self._write(fit.request.key, _stored_results(fit))
            self._prune()
        except OSError as error:
            _log.warning("A fit could not be saved, and will last only while the app runs: %s", error)

    def keep_for_good(self, request: Request) -> None:
        """Move a fit to where it is never pruned."""
        for kept, ordinary in map(self._paths, (request.draws_key, request.key)):
            with suppress(OSError):
                kept.parent.mkdir(exist_ok=True)
                ordinary.replace(kept)

    def erase(self, owner: str) -> None:
        """Delete every fit of this owner's uploads."""
        with self._lock:
            for request in [request for request in self._recent if request.key.startswith(owner)]:
                del self._recent[request]
        with suppress(OSError):
            for path in self.folder.glob(f"{owner}*.npz"):
                path.unlink(missing_ok=True)

    def _read(self, key: str) -> Stored | None:
        with self._lock:
            for request in self._recent:
                # Cache's own look-up does not count as a use.
                fit = Cache.__getitem__(self._recent, request)
                if key in (fit.request.key, fit.request.draws_key):
                    return (_stored_results if key == fit.request.key else _stored_sample)(fit)
        for path in self._paths(key):
            # Damage shows as any of a dozen errors. So do passing troubles, such as too many open files, so
            # nothing is deleted: a refit replaces what is really damaged.
            with suppress(Exception), path.open("rb") as file, np.load(file) as arrays:
                stored: Stored = {"results": {}, "derived": {}}
                for name, array in arrays.items():
                    stored.setdefault(name.partition(".")[0], {})[name.partition(".")[2]] = array
                with suppress(OSError):
                    path.touch()
                return stored
        return None

    def _write(self, key: str, stored: Stored) -> None:
        arrays = {f"{group}.{name}": array for group, named in stored.items() for name, array in named.items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            draft = Path(scratch) / "fit.npz"
            np.savez(draft, allow_pickle=False, **arrays)
            draft.replace(self._paths(key)[1])

    def _prune(self) -> None:
        files = [(path.stat(), path) for path in self.folder.glob("*.npz")]
        total = 0
        for rank, (status, path) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime_ns)):
            total += status.st_size
            if total > self.disk_bytes and rank > 1:
                path.unlink(missing_ok=True)
