"""Reads agent programs' logs, with one reader for each source.

To add a source, write a module with `read(path, agents, reading)` that yields `LoggedTurn`s, most
simply through a `Session`, and add its name to `KINDS` in `names.py`. Telemetry, `review` and
`cases from` then all take it.
"""
