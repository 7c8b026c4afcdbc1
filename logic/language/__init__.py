"""The language: its syntax, parser, printer, checker and catalogue."""
