"""Diagrams and charts, laid out once as lines and lettering that every format draws. Start at `picture.py`."""
