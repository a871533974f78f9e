"""Approximate inference by sampling. The seed and the amount of work are fixed, so results repeat.

`forward.py`, `rejection.py` and `weighting.py` are the textbook's. `packed_sampler.py` and `gibbs.py` serve real use.
"""
