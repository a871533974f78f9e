"""Homework: lessons with fresh numbers, as a question sheet and its key. Start at `sheets.py`."""
