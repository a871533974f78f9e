"""Rules that run in a circle, translated into an ordinary network for the engines. Start reading at `unfolding.py`."""
