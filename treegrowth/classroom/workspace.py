"""One learner's saved work, and the data and fits that follow from it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

from treegrowth.classroom import classes, transfer
from treegrowth.classroom.choices import Choices, OwnStand
from treegrowth.classroom.forgetting import forget_fits, forget_tables
from treegrowth.classroom.merging import combined
from treegrowth.classroom.past_fits import PastFit
from treegrowth.classroom.report import report
from treegrowth.classroom.store import LearnerStore, work_in
from treegrowth.data import class_data
from treegrowth.data.catalogue import CATALOGUE, DataSet
from treegrowth.data.changes import site_changes, stand_changes
from treegrowth.data.own import OWN, OwnSite, OwnTable
from treegrowth.data.reading.files import File
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import REAL_RINGS, Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.fitting.fit import AnyFit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request, request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson import baseline
from treegrowth.lesson.preparation import STAND_IN, Preparation
from treegrowth.refusal import Refusal

T = TypeVar("T")


def _owner(learner: int | None, data: str = "") -> str:
    """How the keys begin of the fits of one of a learner's uploads, or of all of them."""
    return f"{OWN}{learner}-{data}"


def _uploads(choices: Choices) -> set[str]:
    readings = (choices.own_stand and choices.own_stand.table, choices.own_site)
    return {reading.source().name for reading in readings if reading}


def _with_stand(choices: Choices, own: OwnStand | None) -> Choices:
    """Rings lose the censuses that they were joined to, since only the learner knows if the new trees are theirs."""
    site = choices.own_site
    if site and site.census and not site.census.is_same_reading(own.table if own else None):
        site = site.replace(census=None)
    return choices.replace(own_stand=own, own_site=site)


@lru_cache(maxsize=100)
def _own_data(store: LearnerStore, learner: int, reading: OwnTable | OwnSite) -> Any:
    read = reading.stand if isinstance(reading, OwnTable) else reading.site
    return read(partial(store.file, learner), _owner(learner, reading.source().name))


@lru_cache(maxsize=100)
def _changes(store: LearnerStore, learner: int, *readings: OwnTable | OwnSite | None) -> list[str]:
    found = []
    for reading in filter(None, readings):
        try:
            data = _own_data(store, learner, reading)
            changes = (
                stand_changes(reading, data, partial(store.file, learner))
                if isinstance(reading, OwnTable)
                else site_changes(data)
            )
        except Refusal as refusal:
            changes = [str(refusal)]
        found += [f"{reading.source().title}: {change}" for change in changes]
    return found


def offer_shared_uploads(store: LearnerStore) -> None:
    """Bring the class's data up to date. An upload that its owner has removed or replaced is no longer shared."""
    found, rows = {}, store.rows("SELECT name, learner FROM shared")
    for name, learner in rows:
        with suppress(Refusal):
            choices = store.choices_of(learner)
            for real, reading in (
                (REAL, choices.own_stand and choices.own_stand.table),
                (REAL_RINGS, choices.own_site),
            ):
                if reading and reading.source().name == name:
                    found[real] = baseline.taught_on(_own_data(store, learner, reading))
    class_data.shared = found


@dataclass(frozen=True)
class Workspace:
    """What a page may do for the learner at one browser: read and change their work, and find their fits."""

    token: str
    store: LearnerStore
    fitter: Fitter
    preparation: Preparation
    turn: int | None = None
    """The browser's turn for which this was made. Without one, it follows whoever is at the browser."""

    @property
    def is_current(self) -> bool:
        """False once the browser has been signed out, locked or given to another learner."""
        return self.turn in (None, self.store.turn_of(self.token))

    def checked(self, value: T) -> T:
        """Something just read through the browser's token, unless the browser has changed hands."""
        if not self.is_current:
            raise Refusal("This tab is out of date, because someone has signed out or in. Please reload it.")
        return value

    @property
    def number(self) -> int | None:
        """The learner's number in the store, if they have saved anything."""
        return self.checked(self.store.number(self.token))

    @property
    def learner_id(self) -> str:
        """Who waits for a fit: the same in all of a learner's browsers, and never the next person's."""
        return str(self.number or f"{self.token}-{self.store.turn_of(self.token)}")

    def choices(self) -> Choices:
        """The learner's work as it is stored now."""
        return self.checked(self.store.read(self.token))

    def change(self, change: Callable[[Choices], Choices], files: Mapping[str, bytes] = {}) -> None:
        """Store a change to the learner's work, with any files that it needs. An upload that it drops is forgotten."""
        before = after = set[str]()
        was_shared = bool(class_data.shared)

        def noting_uploads(old: Choices) -> Choices:
            nonlocal before, after
            new = change(self.checked(old))
            if (new.own_stand, new.own_site) != (old.own_stand, old.own_site):
                before, after = _uploads(old), _uploads(new)
            return new

        self.store.change(self.token, noting_uploads, files)
        if before and was_shared:
            with self.store.writing() as database:
                unshared = [(name, self.number) for name in before - after]
                database.executemany("DELETE FROM shared WHERE name = ? AND learner = ?", unshared)
            offer_shared_uploads(self.store)
        if before - after:
            # With no upload left from before, all the learner's fits go, those stored by earlier releases too.
            gone = before - after if before & after else {""}
            self._forget_uploads([_owner(self.number, name) for name in gone])
            self.store.scrub()

    def sources(self, real: str) -> dict[str, DataSet]:
        """For the pages about a real data set: the data on offer, by the value of `Choices.stand` that picks it."""
        choices = self.choices()
        own = (choices.own_stand and choices.own_stand.table) if real == REAL else choices.own_site
        offered = {REAL: CATALOGUE[real]} if real in self.preparation.present else {}
        if taught := class_data.in_place_of(real):
            offered = {REAL: taught.data.source}
        return offered | {PRACTICE: CATALOGUE[STAND_IN[real]]} | ({OWN: own.source()} if own else {})

    def source(self, real: str) -> DataSet:
        """The data set that the learner has picked, among `sources`."""
        offered = self.sources(real)
        return offered.get(self.choices().stand or REAL) or next(iter(offered.values()))

    def _own(self, name: str, reading: OwnTable | OwnSite | None) -> Any:
        if reading is None or reading.source().name != name:
            raise Refusal("Those data were removed or replaced, so only this summary of the fit is left.")
        return _own_data(self.store, self.number, reading)

    def stand(self, name: str) -> Stand:
        """Repeat diameters by name, among this learner's uploads too."""
        own = self.choices().own_stand
        return self._own(name, own.table if own else None) if name.startswith(OWN) else load_stand(name)

    def site(self, name: str) -> Site:
        """Rings and censuses by name, among this learner's uploads too."""
        return self._own(name, self.choices().own_site) if name.startswith(OWN) else load_site(name)

    def file(self, digest: str) -> bytes:
        """The bytes of one of the learner's uploads."""
        return self.store.file(self.number, digest)

    def reading_changes(self) -> list[str]:
        """How uploads from an earlier release are now read differently, in sentences."""
        choices = self.choices()
        if not choices.unchecked_uploads:
            return []
        return _changes(
            self.store, self.number, choices.own_stand.table if choices.own_stand else None, choices.own_site
        )

    def keep_stand(self, table: OwnTable, stand: Stand, files: Iterable[File]) -> None:
        """Save a table of repeat diameters in place of any earlier one, and let the lesson use it."""
        own = OwnStand(
            table=table, rules=baseline.propose_rules(stand), prior_values=baseline.propose_prior_values(stand)
        )
        self.change(lambda old: _with_stand(old, own).replace(stand=OWN), {file.digest: file.content for file in files})

    def keep_site(self, site: OwnSite, files: Iterable[File] = ()) -> None:
        """Save ring files and their tables in place of any earlier ones, and let the lesson use them."""
        self.change(lambda old: old.replace(stand=OWN, own_site=site), {file.digest: file.content for file in files})

    def remove_stand(self) -> None:
        """Delete the table of repeat diameters, and every fit that used it."""
        self.change(lambda old: _with_stand(old, None))

    def remove_site(self) -> None:
        """Delete the ring files and their table of trees, and every fit that used them."""
        self.change(lambda old: old.replace(own_site=None))

    def share(self, real: str, name: str | None) -> None:
        """Put the upload of this name in place of a real data set for everyone; or with None, stop doing so."""
        with self.store.writing() as database:
            if earlier := class_data.shared.get(real):
                database.execute("DELETE FROM shared WHERE name = ?", [earlier.name.replace(class_data.CLASS, OWN)])
            if name:
                database.execute("INSERT OR REPLACE INTO shared VALUES (?, ?)", [name, self.number])
        offer_shared_uploads(self.store)

    def erase_class(self, erased: classes.Class) -> None:
        """Delete an earlier class, with its learners' work, uploads and every fit of those."""
        self._forget_uploads([_owner(learner) for learner in classes.erase(self.store, erased, self.number)])

    def _forget_uploads(self, owners: list[str]) -> None:
        offer_shared_uploads(self.store)
        for owner in owners:
            forget_fits(self.fitter, owner)
        _own_data.cache_clear()
        _changes.cache_clear()
        forget_tables()

    def request(self, spec: FitSpec) -> Request:
        """A spec with its data looked up, among this learner's uploads too."""
        return request_for(spec, self.site if isinstance(spec.selection, Scope) else self.stand)

    def fit_of(self, past_fit: PastFit) -> AnyFit | None:
        """A past fit's draws, if they are still here. Nothing is started."""
        try:
            return self.fitter.cache.get(self.request(past_fit.spec))
        except Refusal:
            return None

    def report(self) -> str:
        """The learner's take-home report, as HTML."""
        return report(self.choices(), self.fit_of)

    def export(self) -> str:
        """The learner's work and uploads, as the text of a file to save."""
        choices = self.choices()
        files = {digest: self.file(digest) for digest in sorted(choices.digests)}
        return transfer.export(choices, files, *self.store.origin(self.token))

    def is_own(self, saved: transfer.SavedWork) -> bool:
        """Whether this learner saved the file. Files of release 0.2 have no label, and are known by what is written."""
        if saved.origin:
            return saved.origin == self.store.origin(self.token)[0]
        own = self.choices()
        firsts = {key: answer.first or answer.given for key, answer in own.answers.items()}
        same = [firsts.get(key, "").startswith(old.first or old.given) for key, old in saved.choices.answers.items()]
        return own.name == saved.choices.name and all(same) and bool(own.name or same)

    def has_changed_here(self, saved: transfer.SavedWork) -> bool:
        """Whether the learner who saved the file has other work on this server than the file holds."""
        theirs = [work_in(choices) for choices in self.store.with_origin(saved.origin).values()]
        return bool(theirs) and work_in(saved.choices) not in theirs

    def add_own_file(self, saved: transfer.SavedWork) -> None:
        """Join the learner's own saved file to their work here."""
        is_newer = saved.changed > self.store.origin(self.token)[1]
        self.change(lambda old: combined(old, saved.choices) if is_newer else combined(saved.choices, old), saved.files)

    def link(self) -> str:
        """The learner's settings as text for an address. A tree in focus is named only if it is a public one."""
        choices = self.choices()
        public = load_stand(PRACTICE if choices.stand == PRACTICE else self.preparation.best(REAL))
        return transfer.to_link(choices if choices.focus in public.tree_ids else choices.replace(focus=None))

    def erase(self) -> None:
        """Delete the learner's work, their uploads and every fit of those."""
        waiter = self.learner_id
        for job in self.fitter.queue.awaited_by(waiter):
            job.cancel(waiter)
        learners = [self.number, *self.store.replaced_by(self.number)]
        # First, or another tab could start the stopped fits again.
        self.store.erase(self.token)
        self._forget_uploads([_owner(learner) for learner in learners])
