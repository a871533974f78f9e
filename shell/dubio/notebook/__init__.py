"""Dubio in Jupyter: how its objects are displayed, and explanations for a program. Start at `formatters.py`."""
