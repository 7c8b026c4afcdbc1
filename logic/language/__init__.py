"""The language: its syntax, parser, printer, checker and catalogue."""

from limitlaw.logic.language import printer, syntax

syntax.PRINTERS.update(text=printer.to_text, latex=printer.to_latex)
