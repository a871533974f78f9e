"""Answering questions from a log, by the `match` phrases of a base. Start at `reading.read_log`.

windows   a log of any size as overlapping stretches of clean text
finder    where phrases stand in a text
reading   what those phrases answer
"""
