"""Exact inference in a small, narrow network, in as few array operations as can be."""
