"""Sampling one sentence up a geometric ladder of sizes, for as long as there is time.

Each size keeps one run of samples from the seed, so `estimate` with that seed and that number of
samples gives the same row.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from math import inf

from limitlaw.errors import Stopped, TooLarge
from limitlaw.logic.asymptotics.trends import Reading
from limitlaw.logic.language.question import Question
from limitlaw.logic.sampling import SamplingJob, Series
from limitlaw.runtime.runner import Progress
from limitlaw.runtime.stop import Stop
from limitlaw.structures.models.model import Model

#: Three to a decade, 5, 10, 22, 46, 100, ..., a million: they cover the residues of small moduli.
RUNGS = tuple(round(10 ** (step / 3)) for step in range(2, 19))
#: A size is finished when the rarer answer has come this often, or after this many samples.
ENOUGH, MOST_SAMPLES = 5_000, 1_000_000
#: The samples needed at a size before the next is tried.
_FOOTHOLD = 100
_FIRST_SECONDS = 0.05


def share(stop: Stop, fraction: float) -> Stop:
    """A stop, to be entered, that allows this part of the time left."""
    return Stop(max(fraction * stop.remaining, 1e-3), stop)


@dataclass
class Ladder:
    question: Question
    model: Model
    seed: int
    jobs: int | None = None
    progress: Progress | None = None
    _series: dict[int, Series] = field(default_factory=dict)
    _sizes: list[int] = field(init=False)
    _seconds: float = _FIRST_SECONDS

    def __post_init__(self) -> None:
        self._sizes = [n for rung in RUNGS for n in (rung, rung + 1) if self.model.has_size(n)]

    @property
    def readings(self) -> tuple[Reading, ...]:
        tallies = sorted((n, s.tally.samples, s.tally.successes) for n, s in self._series.items())
        return tuple(Reading(*tally) for tally in tallies if tally[1])

    def pace(self, size: int) -> float:
        """The seconds that each further sample adds; infinite until one is finished."""
        if not self._samples(size):
            return inf
        series = self._series[size]
        series.wanted = series.tally.samples + MOST_SAMPLES
        return series.seconds_left() / MOST_SAMPLES

    def sample(self, sizes: Sequence[int], samples: int, stop: Stop) -> None:
        """Take exactly this many samples at each size, unless stopped."""
        for size in sizes:
            self._advance(size, samples, stop)

    def climb(self, stop: Stop) -> None:
        """Go up in rounds that give each unfinished size the same time, and more in each round."""
        while not stop.reason and (unfinished := [n for n in self._sizes if self._wants(n)]):
            begun = sum(size in self._series for size in unfinished)
            seconds = max(_FIRST_SECONDS, min(self._seconds, stop.remaining / (begun + 2)))
            for size in unfinished:
                try:
                    self._take_turn(size, seconds, stop)
                except TooLarge:
                    if not self.readings:
                        raise
                    self._sizes = [smaller for smaller in self._sizes if smaller < size]
                    break
                rung_is_over = size + 1 not in self._sizes
                if stop.reason or (rung_is_over and self._samples(size) < _FOOTHOLD):
                    break
            self._seconds *= 2

    def _take_turn(self, size: int, seconds: float, stop: Stop) -> None:
        # A size's first turn may all go to the compiler, so it gets a second.
        for _ in range(1 if size in self._series else 2):
            if self._wants(size):
                with Stop(seconds, stop) as turn:
                    self._advance(size, None, turn)

    def _samples(self, size: int) -> int:
        return self._series[size].tally.samples if size in self._series else 0

    def _wants(self, size: int) -> bool:
        if size not in self._series:
            return True
        tally = self._series[size].tally
        rarer = min(tally.successes, tally.samples - tally.successes)
        return rarer < ENOUGH and tally.samples < MOST_SAMPLES

    def _advance(self, size: int, samples: int | None, stop: Stop) -> None:
        """Sample up to `samples`, or without it until the size is finished."""
        if stop.reason:
            return
        if size not in self._series:
            job = SamplingJob(self.question, self.model, size, self.seed)
            self._series[size] = Series(job, 0, self.jobs)
        series = self._series[size]
        series.wanted = samples or MOST_SAMPLES

        def work() -> None:
            with closing(series.advance(stop)) as batches:
                for _ in batches:
                    if self.progress is not None:
                        self.progress(f"n = {size:,}", series.tally.samples, series.wanted)
                    if samples is None and not self._wants(size):
                        return

        with suppress(Stopped):
            stop.run(work)
