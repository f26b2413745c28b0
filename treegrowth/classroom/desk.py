"""One learner's saved work, and the data and fits that follow from it."""

from dataclasses import dataclass
from typing import Any

from treegrowth.classroom import transfer
from treegrowth.classroom.attempts import Attempt
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.records import Records
from treegrowth.classroom.report import report
from treegrowth.data.cleaning import clean
from treegrowth.data.site import Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.lesson import STAND_IN, Preparation
from treegrowth.fitting.request import Request
from treegrowth.refusal import Refusal


@dataclass(frozen=True)
class Desk:
    token: str
    records: Records
    fitter: Fitter
    preparation: Preparation

    def choices(self) -> Choices:
        return self.records.read(self.token)

    def data_name(self, real: str) -> str:
        """Of a real data set and its stand-in, the one that this learner is on."""
        return STAND_IN[real] if self.choices().stand == PRACTICE else self.preparation.best(real)

    def stand(self, name: str) -> Stand:
        # A name may come from an imported file, and must never be taken for a path.
        if name not in (REAL, PRACTICE):
            raise Refusal("That stand is not on this server.")
        return load_stand(name)

    def site(self, name: str) -> Site:
        return load_site(name)

    def request_of(self, attempt: Attempt) -> Request[Any]:
        if not attempt.has_curves:
            return attempt.ring_request(self.site(attempt.data or ""))
        name = attempt.data or self.data_name(REAL)
        return attempt.request(clean(self.stand(name), attempt.rules or self.choices().rules_for(name)).trees)

    def fit_of(self, attempt: Attempt) -> Fit[Any] | None:
        """Nothing is started."""
        try:
            return self.fitter.cache.get(self.request_of(attempt))
        except Refusal:
            return None

    def report(self) -> str:
        return report(self.choices(), self.fit_of)

    def export(self) -> str:
        return transfer.export(self.choices(), {})

    def erase(self) -> None:
        for job in self.fitter.queue.awaited_by(self.token):
            job.cancel(self.token)
        self.records.erase(self.token)
