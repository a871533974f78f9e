"""Documents and lectures set on pages and slides, once for every format. Start at `pagination.py`."""
