"""The digest by which a saved run is recognised as the same experiment."""

import dis
import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from numbers import Number
from types import CodeType, FunctionType

from limitlaw.api.estimate.experiment import Experiment, meaning_of
from limitlaw.files.checkpoint import Setting
from limitlaw.logic.language.question import Question
from limitlaw.logic.sampling.stepwise import Stepwise
from limitlaw.runtime.stop import Stop


def fingerprint_of(experiment: Experiment, setting: Setting, size: int, stop: Stop) -> str:
    """A digest of the sentences with their definitions expanded, and of the model.

    The user's own functions are known by what they make of the first sample. Those that stand for
    the sentence and the model are also known by their source and the constants that they read.
    """
    (job,) = experiment.jobs(setting, [size])
    digest = hashlib.sha256(ascii(meaning_of(job)).encode())
    for function in filter(callable, (experiment.sentence, experiment.model)):
        digest.update(ascii(list(_spelled_out(function, set()))).encode())
    if not isinstance(job.asked, Question):
        answer = Stepwise(job.asked, job.given, job.model, size, job.engine, stop)(job.key(0))
        digest.update(ascii(answer).encode())
    if job.calls_user:
        sample = job.model.draw(size, job.key(0), stop)
        for question in job.questions:
            sample = question.prepared(sample, stop)
        for table in sample.tables.values():
            for buffer in table.buffers:
                digest.update(buffer.tobytes())
    return digest.hexdigest()[:32]


def _spelled_out(value: object, seen: set[object]) -> Iterator[str]:
    """Constants and source text. What can change while a run goes, such as a list, is left out."""
    if isinstance(value, Number | str | None):
        yield repr(value)
    elif isinstance(value, tuple):
        for part in value:
            yield from _spelled_out(part, seen)
    elif isinstance(value, partial):
        yield from _spelled_out((value.func, value.args, *sorted(value.keywords.items())), seen)
    elif inspect.isfunction(value) and value not in seen:
        seen.add(value)
        with suppress(OSError):
            yield inspect.getsource(value)
        yield from _spelled_out(_read_by(value), seen)


def _read_by(function: FunctionType) -> tuple[object, ...]:
    """Its defaults, and the values of its outer names apart from other modules' functions."""
    outer = {name: function.__globals__.get(name) for name in _names_in(function.__code__)}
    own = [
        (name, value)
        for name, value in sorted(outer.items())
        if value is not None
        and (not inspect.isfunction(value) or value.__module__ == function.__module__)
    ]
    cells = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            cells.append(cell.cell_contents)
    keywords = sorted((function.__kwdefaults__ or {}).items())
    return (function.__defaults__, *keywords, *cells, *own)


def _names_in(code: CodeType) -> set[str]:
    """The global names that code reads, also in its comprehensions and inner functions."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*(_names_in(inner) for inner in code.co_consts if inspect.iscode(inner)))
