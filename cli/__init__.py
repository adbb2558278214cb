"""Typer commands. Heavy imports stay inside each command, so that --help is quick."""
