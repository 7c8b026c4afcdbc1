"""Printing the rows of `check` in batches, for a file of more graphs than should be held."""

from collections.abc import Sequence
from dataclasses import dataclass

from limitlaw.api.check_results import Checks
from limitlaw.api.report import Report
from limitlaw.api.result import Result
from limitlaw.cli.output import complain


@dataclass(frozen=True)
class _Table(Result):
    content: Report

    def report(self) -> Report:
        return self.content


@dataclass
class RowPrinter:
    """The first batch brings the heading and fixes the columns. Errors go to standard error."""

    as_csv: bool
    columns: Sequence[str] = ()
    failed: bool = False

    def __call__(self, batch: Checks) -> None:
        report, first = batch.report(), not self.columns
        if first:
            heading = [f"{name}: {value}" for name, value in report.facts.items()]
            complain("\n".join([report.title, *heading, *report.notes]))
            self.columns = [name for name in report.columns if name not in ("error", "stopped")]
        for row in (row for row in batch.rows if row.error or row.stopped):
            self.failed |= row.error is not None
            complain(
                f"error: {row.file}: {row.error}" if row.error else f"Stopped by {row.stopped}."
            )
        cells = (dict(zip(report.columns, row, strict=True)) for row in report.rows)
        rows = [[*map(row.get, self.columns)] for row in cells if row.get("data")]
        table = _Table(Report("", {}, self.columns, rows))
        if self.as_csv:
            lines, header = table.to_csv().splitlines(True), 1
        else:
            # The first two lines are an empty title and a blank line. A rule follows the header.
            lines, header = f"{table}\n".splitlines(True)[2:], 2
        print("".join(lines if first else lines[header:]), end="", flush=True)
