"""`publish`: a base's dialogue, worked out in advance and written as one web page. Start reading at `paths.py`."""
