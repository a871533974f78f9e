"""New numbers for an existing base, from cases. `validation.py` decides whether to take them, and `em.py` fits them."""
