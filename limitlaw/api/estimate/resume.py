"""Taking up a saved run, and saving it again as it goes."""

import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from limitlaw.api.estimate.experiment import Experiment, meaning_of
from limitlaw.errors import LimitlawError
from limitlaw.files.checkpoint import (
    Checkpoint,
    Record,
    Setting,
    another_writer,
    ending_of,
    write_checkpoint,
)
from limitlaw.files.safe_write import Destination
from limitlaw.logic.sampling import SamplingJob, Tally
from limitlaw.logic.sampling.routes import AUTO, ON_DEMAND, SHUFFLE

_SAVE_SECONDS = 1.0
#: Saving a large tally takes no more than about this share of the time.
_SAVING_SHARE = 0.05


def require_same(path: Destination, saved: Checkpoint, fresh: Checkpoint) -> None:
    """Refuse a file whose stated experiment is not this one."""
    for field in ("sentence", "model", "given", "where", "seed", "sampler_version"):
        was, now = getattr(saved, field), getattr(fresh, field)
        if "".join(str(was).split()) != "".join(str(now).split()):
            _refuse(path, field.replace("_", " "), was, now)
    rows = {row.place: row for row in saved.rows}
    for row in fresh.rows:
        old = rows.get(row.place, row)
        if old.parameters.keys() != saved.rows[0].parameters.keys():
            names = (", ".join(r.parameters) or None for r in (saved.rows[0], row))
            _refuse(path, "set of parameters", *names)
        for field in ("model", "route"):
            was, now = (getattr(record, field) or SHUFFLE for record in (old, row))
            if was != now:
                _refuse(path, f"{field} at n = {row.n:,}", was, now)


def routed(
    planned: Sequence[tuple[Setting, SamplingJob]], route: str, saved: Checkpoint | None
) -> Iterator[tuple[Setting, SamplingJob]]:
    """The jobs on the route asked for. Unless one is, a saved row keeps the one it began with."""
    begun = {row.place: row.route for row in saved.rows} if saved and route == AUTO else {}
    for setting, job in planned:
        place, own = (job.size, frozenset(setting.items())), route
        if place in begun and (name := job.model.on_demand_route) is not None:
            own = ON_DEMAND if begun[place] == name else SHUFFLE
        yield setting, replace(job, route=own)


def fingerprint_of(experiment: Experiment, setting: Setting, size: int) -> str:
    """A digest of the model, of the sentences with their definitions expanded, and of the name.

    Nothing can tell whether two Python functions are the same. Without a name, a run that calls
    any therefore gets a fingerprint that no other run has.
    """
    (job,) = experiment.jobs(setting, [size])
    if job.calls_user and experiment.name is None:
        return secrets.token_hex(16)
    named = [] if experiment.name is None else [experiment.name]
    return hashlib.sha256(ascii([*meaning_of(job), *named]).encode()).hexdigest()[:32]


def require_same_meaning(path: Destination, saved: Checkpoint, experiment: Experiment) -> None:
    """A file's own fingerprint serves as a name, so one that was saved without can be resumed."""
    setting, size = saved.rows[0].parameters, saved.rows[0].n
    if saved.fingerprint in (experiment.name, fingerprint_of(experiment, setting, size)):
        return
    if experiment.name is None and experiment.jobs(setting, [size])[0].calls_user:
        raise LimitlawError(
            f"{path} may be from another experiment: this run calls your own functions, and "
            "nothing can tell whether they have changed. If you are sure that they have not, pass "
            f"the run's name, or name={saved.fingerprint!r} if it had none. Or name another file."
        )
    raise LimitlawError(
        f"{path} is from another experiment: its name, a definition or the data differs from "
        "this run's. Name another file."
    )


def _refuse(path: Destination, what: str, was: object, now: object) -> None:
    was, now = ("none" if value is None else value for value in (was, now))
    raise LimitlawError(
        f"{path} is from another experiment: its {what} is {was}, and this run's is {now}. "
        "Name another file."
    )


def saved_tallies(saved: Checkpoint, rows: Sequence[Record]) -> list[Tally]:
    """What the file holds for each of these rows; nothing for a new one."""
    known = {row.place: row for row in saved.rows}
    found = (known.get(row.place, row) for row in rows)
    return [
        Tally(row.route, saved.numeric, row.drawn, row.samples, Counter(dict(row.values)))
        for row in found
    ]


class Keeper:
    """Saves the run now and then. The file keeps its rows that this run does not ask for."""

    def __init__(
        self, path: Destination, saved: Checkpoint | None, current: Callable[[], Checkpoint]
    ) -> None:
        self._path, self._saved, self._current = path, saved, current
        self._due, self._ending = 0.0, ending_of(path)

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        began, state = time.monotonic(), self._current()
        if self._saved is not None:
            rows = {row.place: row for row in (*self._saved.rows, *state.rows)}
            state = replace(state, rows=tuple(rows.values()))
        if state != self._saved:
            # Without a lock, this is how a second writer shows.
            if ending_of(self._path) not in (self._ending, b""):
                raise another_writer(self._path)
            try:
                write_checkpoint(self._path, state)
            except LimitlawError as error:
                if self._saved is None:
                    raise
                raise LimitlawError(
                    f"{error} What it held is intact, and the same command resumes from there."
                ) from None
            self._saved, self._ending = state, ending_of(self._path)
        ended = time.monotonic()
        self._due = ended + max(_SAVE_SECONDS, (ended - began) / _SAVING_SHARE)
