"""A fast engine for wide bases: what `emycin` does rule by rule, done in arrays level by level."""
