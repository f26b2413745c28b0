"""Finished fits: on disk, bounded in size, and the most recent ones in memory too."""

import logging
import tempfile
import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from treegrowth import places
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request, to_json
from treegrowth.posterior.target import Posterior, Q, Target
from treegrowth.refusal import positive_setting

MEMORY_BYTES = 250_000_000
_log = logging.getLogger(__name__)


def _same_terms(one: Target, other: Target) -> bool:
    """Equal requests may differ in what the sampler never sees: ids, numbers, years, and other models' priors."""
    same_trees = one.trees is other.trees or (
        one.trees.source == other.trees.source
        and one.trees.numbers == other.trees.numbers
        and one.trees.species == other.trees.species
        and to_json(one.observed()) == to_json(other.observed())
    )
    return same_trees and one.prior_values == other.prior_values and one.model.title == other.model.title


class FitCache:
    def __init__(self, folder: Path | None = None, disk_bytes: int | None = None) -> None:
        self.folder = folder or places.home() / "fits"
        self.disk_bytes = disk_bytes or positive_setting("TREEGROWTH_CACHE_MB", 2000) * 1_000_000
        self._recent: OrderedDict[str, Fit[Any]] = OrderedDict()
        self._lock = threading.Lock()

    def _paths(self, request: Request[Any]) -> list[Path]:
        """The lesson's own fits have a folder to themselves, which is never pruned."""
        return [folder / f"{request.key}.npz" for folder in (self.folder / "lesson", self.folder)]

    def get(self, request: Request[Q]) -> Fit[Q] | None:
        with self._lock:
            fit = self._recent.get(request.key) or self._read(request)
            if fit is None:
                return None
            self._remember(fit)
        if fit.request is request or _same_terms(fit.target, request.target):
            return fit
        request = request.outlined(fit.target.outline)
        return replace(fit, request=request, posterior=replace(fit.posterior, target=request.target))

    def put(self, fit: Fit[Any]) -> None:
        with self._lock:
            self._remember(fit)
        try:
            self._write(fit)
            self._prune()
        except OSError as error:
            _log.warning("A fit could not be saved, and will last only while the app runs: %s", error)

    def keep_for_good(self, request: Request[Any]) -> None:
        kept, ordinary = self._paths(request)
        with suppress(OSError):
            kept.parent.mkdir(exist_ok=True)
            ordinary.replace(kept)

    def erase(self, owner: str) -> None:
        """Every fit of this owner's uploads."""
        with self._lock:
            for key in [key for key in self._recent if key.startswith(owner)]:
                del self._recent[key]
        with suppress(OSError):
            for path in self.folder.glob(f"{owner}*.npz"):
                path.unlink(missing_ok=True)

    def _remember(self, fit: Fit[Any]) -> None:
        self._recent[fit.request.key] = fit
        self._recent.move_to_end(fit.request.key)
        while len(self._recent) > 1 and (
            sum(recent.posterior.nbytes for recent in self._recent.values()) > MEMORY_BYTES
        ):
            self._recent.popitem(last=False)

    def _read(self, request: Request[Any]) -> Fit[Any] | None:
        for path in self._paths(request):
            try:
                with path.open("rb") as file, np.load(file) as stored:
                    arrays = dict(stored)
                groups = {
                    group: {name.split(".")[1]: array for name, array in arrays.items() if name.startswith(group)}
                    for group in ("sampler.", "estimates.", "derived.")
                }
                request = request.outlined(tuple(map(str, arrays.get("outline", ()))))
                posterior = Posterior(request.target, arrays["draws"], groups["sampler."], groups["derived."])
                fit = Fit(request, posterior, groups["estimates."], float(arrays["core_seconds"]))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except Exception:
                # Damage shows as any of a dozen errors; the archive's checksums see to it that it shows.
                with suppress(OSError):
                    path.unlink()
                continue
            with suppress(OSError):
                path.touch()
            return fit
        return None

    def _write(self, fit: Fit[Any]) -> None:
        arrays = {"draws": fit.posterior.draws, "core_seconds": np.array(fit.core_seconds)}
        arrays |= {f"sampler.{name}": array for name, array in fit.posterior.sampler.items()}
        arrays |= {f"estimates.{name}": array for name, array in fit.estimates.items()}
        arrays |= {f"derived.{name}": array for name, array in fit.posterior.derived.items()}
        arrays |= {"outline": np.array(fit.target.outline, str)}
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            draft = Path(scratch) / "fit.npz"
            np.savez(draft, allow_pickle=False, **arrays)
            draft.replace(self._paths(fit.request)[1])

    def _prune(self) -> None:
        files = [(path.stat(), path) for path in self.folder.glob("*.npz")]
        total = 0
        for rank, (status, path) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime_ns)):
            total += status.st_size
            if total > self.disk_bytes and rank > 0:
                path.unlink(missing_ok=True)
