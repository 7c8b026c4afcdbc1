"""The command that `--json` records, so that `rerun` can repeat it.

It is made from a command's signature, so a new option is recorded with no more work. An option
whose value is a path is taken to name an output, and is left out.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from limitlaw.api.result import Result
from limitlaw.errors import LimitlawError

Command = Callable[..., None]

#: They say where and how fast a command runs, or in what form it prints, and change no answer.
_CIRCUMSTANCES = ("jobs", "scheduler", "as_json", "as_csv", "as_latex")
#: Options that only shape an output file.
_FOR_FILES = {"barcode": ("dim", "cut_off"), "distance": ("bound",)}


class Replayed(Exception):
    """Ends a command that `rerun` started, before it prints or writes anything."""

    def __init__(self, content: dict[str, Any]) -> None:
        self.content = content


@dataclass(frozen=True)
class Invocation:
    name: str
    function: Command
    values: Mapping[str, Any]

    def _parameters(self) -> list[Any]:
        """As the command line has them, with their flags."""
        app = typer.Typer(add_completion=False)
        app.command()(self.function)
        return list(typer.main.get_command(app).params)

    def _default(self, name: str) -> object:
        return inspect.signature(self.function).parameters[name].default

    def _given(self) -> Iterator[tuple[Any, Any, bool]]:
        """Each parameter that is not at its default, its value, and whether it may be recorded."""
        for parameter in self._parameters():
            value = self.values.get(parameter.name)
            if value in (None, [], self._default(parameter.name)):
                continue
            writes = _is_option(parameter) and any(isinstance(v, Path) for v in _each(value))
            left_out = (*_CIRCUMSTANCES, *_FOR_FILES.get(self.name, ()))
            yield parameter, value, not writes and parameter.name not in left_out

    def require_recordable(self) -> None:
        for parameter, _, is_recordable in self._given():
            if not is_recordable:
                raise LimitlawError(
                    f"The recorded command has {parameter.opts[0]}, which limitlaw never records. "
                    "It was not run."
                )

    def record(self, result: Result) -> dict[str, Any]:
        has_budget = "timeout" in self.values and self._default("timeout") is not None
        timed = has_budget or result.depends_on_clock
        values = dict(self.values)
        if "seed" in values and values["seed"] is None:
            values["seed"] = _seed_of(result)
        if not timed:
            values["timeout"] = None  # so that a slower machine can finish
        options, positional, files = list[str](), list[str](), dict[str, str]()
        for parameter, value, is_recordable in Invocation(
            self.name, self.function, values
        )._given():
            for item in _each(value) if is_recordable else ():
                if not _is_option(parameter):
                    positional.append(str(item))
                elif isinstance(item, bool):
                    options.append((parameter.opts if item else parameter.secondary_opts)[0])
                else:
                    options += [parameter.opts[0], str(item)]
                if isinstance(item, Path) or parameter.name == "table" or str(item).startswith("@"):
                    files |= _digests(
                        str(item) if isinstance(item, Path) else item.removeprefix("@")
                    )
        arguments = [self.name, *options, *(["--", *positional] if positional else [])]
        return {"arguments": arguments, "files": files, "timed": timed}


_invocation: ContextVar[Invocation] = ContextVar("invocation")
replaying: ContextVar[bool] = ContextVar("replaying", default=False)


def recorded(name: str, function: Command) -> Command:
    """The same command, which lets `json_of` know how it was called."""

    @wraps(function)
    def command(**values: Any) -> None:
        invocation = Invocation(name, function, values)
        if replaying.get():
            invocation.require_recordable()
        token = _invocation.set(invocation)
        try:
            function(**values)
        finally:
            _invocation.reset(token)

    return command


def json_of(result: Result) -> dict[str, Any]:
    return {**result.to_dict(), "command": _invocation.get().record(result)}


def _is_option(parameter: Any) -> bool:
    return bool(parameter.opts[0].startswith("-"))


def _each(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _seed_of(part: object) -> int | None:
    """The seed that was drawn, wherever the result keeps it."""
    if isinstance(part, tuple) and part and is_dataclass(part[0]):
        inner = iter(part)
    elif is_dataclass(part):
        if isinstance(seed := getattr(part, "seed", None), int):
            return seed
        inner = (getattr(part, field.name) for field in fields(part))
    else:
        return None
    return next((seed for seed in map(_seed_of, inner) if seed is not None), None)


def _digests(name: str) -> dict[str, str]:
    """The SHA-256 of a file, or of each file in a folder. A pipe has none."""
    path, digests = Path(name).expanduser(), {}
    named = {f"{name}/{f.name}": f for f in sorted(path.glob("[!.]*"))} or {name: path}
    for key, file in named.items():
        with suppress(OSError):
            if file.is_file():
                with file.open("rb") as content:
                    digests[key] = hashlib.file_digest(content, "sha256").hexdigest()
    return digests
