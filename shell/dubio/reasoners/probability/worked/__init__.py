"""Probabilities derived as by hand, with every calculation kept. `report/board` puts the steps into words."""
